# Appendix C: a short quiz with its key.
build/bin/poollab quiz --seed 7 --count 1 --answers
