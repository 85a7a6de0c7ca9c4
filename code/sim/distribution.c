/* Maths libraries round log and exp differently, and one changed bit can change which
 * task is refused. So both are worked out here from + - * / and sqrt, which IEEE 754
 * defines exactly. lab.mk forbids the compiler to fuse a multiply with an add. */
#include "distribution.h"

#include <math.h>

static const double ln_2 = 0.6931471805599453;

/* Takes out the powers of two, then sums the series for 2 artanh z. */
static double logarithm(double x)
{
    int twos;
    double rest = frexp(x, &twos);
    double z = (rest - 0.75) / (rest + 0.75); /* at most 0.2 either way */
    double zz = z * z;
    double tail = 1.0 / 7 + zz * (1.0 / 9 + zz * (1.0 / 11 + zz * (1.0 / 13)));
    double series = 1 + zz * (1.0 / 3 + zz * (1.0 / 5 + zz * tail));
    const double ln_three_quarters = -0.2876820724517809;

    return twos * ln_2 + ln_three_quarters + 2 * z * series;
}

static double exponential(double x)
{
    int twos = (int)(x / ln_2);
    double rest = x - twos * ln_2;
    double sum = 1;

    for (int term = 12; term > 0; term--)
        sum = 1 + sum * (rest / term);
    return ldexp(sum, twos);
}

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
            return x * sqrt(-2 * logarithm(square) / square);
    }
}

int64_t sim_random_time(uint64_t *stream, enum sim_dist dist, double mean)
{
    if (dist == SIM_EXPONENTIAL)
        return sim_round(mean * -logarithm(sim_random_fraction(stream)));
    if (dist == SIM_LOGNORMAL)
        return sim_round(mean * exponential(normal(stream) - 0.5));
    return sim_round(mean);
}

int64_t sim_round(double nanoseconds)
{
    double raised = nanoseconds + 0.5;

    return fabs(raised) < (double)SIM_HORIZON ? (int64_t)raised : SIM_HORIZON;
}
