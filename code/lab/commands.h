/* poollab's commands. Each is called like main, with its own name as argv[0]. */
#ifndef LAB_COMMANDS_H
#define LAB_COMMANDS_H

int replay_command(int argc, char **argv);
int simulate_command(int argc, char **argv);
int size_command(int argc, char **argv);
int explain_command(int argc, char **argv);
int quiz_command(int argc, char **argv);

#endif
