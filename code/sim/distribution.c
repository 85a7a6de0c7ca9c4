#include "distribution.h"
#include "maths.h"

double sim_random_fraction(uint64_t *stream)
{
    return ((double)(random_bits(stream) >> 12) + 0.5) * 0x1p-52;
}

/* Marsaglia's polar method, which needs no sine. */
static double normal(uint64_t *stream)
{
    for (;;) {
        double x = 2 * sim_random_fraction(stream) - 1;
        double y = 2 * sim_random_fraction(stream) - 1;
        double square = x * x + y * y;

        if (square < 1)
            return x * sim_sqrt(-2 * sim_log(square) / square);
    }
}

int64_t sim_random_time(uint64_t *stream, enum sim_dist dist, double mean)
{
    if (dist == SIM_EXPONENTIAL)
        return sim_round(mean * -sim_log(sim_random_fraction(stream)));
    if (dist == SIM_LOGNORMAL)
        return sim_round(mean * sim_exp(normal(stream) - 0.5));
    return sim_round(mean);
}

int64_t sim_round(double nanoseconds)
{
    double raised = nanoseconds + 0.5;

    return sim_max(raised, -raised) < (double)SIM_HORIZON ? (int64_t)raised
                                                          : SIM_HORIZON;
}
