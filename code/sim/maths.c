#include "maths.h"

static const double ln_2 = 0.6931471805599453;

/* An IEEE 754 double has a sign bit, 11 bits of exponent and 52 of fraction. */
union double_bits {
    double value;
    uint64_t bits;
};

enum {
    FRACTION_BITS = 52,
    EXPONENT_BIAS = 1023,
};

static int binary_exponent(double x)
{
    return (int)((union double_bits){.value = x}.bits >> FRACTION_BITS) - EXPONENT_BIAS;
}

static double power_of_two(int exponent)
{
    uint64_t biased = (uint64_t)((int64_t)exponent + EXPONENT_BIAS);

    return (union double_bits){.bits = biased << FRACTION_BITS}.value;
}

/* Takes out the powers of two, then sums the series for 2 artanh z. */
double sim_log(double x)
{
    int twos = binary_exponent(x) + 1;
    double rest = x * power_of_two(-twos);    /* from 0.5 up to 1 */
    double z = (rest - 0.75) / (rest + 0.75); /* at most 0.2 either way */
    double zz = z * z;
    double tail = 1.0 / 7 + zz * (1.0 / 9 + zz * (1.0 / 11 + zz * (1.0 / 13)));
    double series = 1 + zz * (1.0 / 3 + zz * (1.0 / 5 + zz * tail));
    const double ln_three_quarters = -0.2876820724517809;

    return twos * ln_2 + ln_three_quarters + 2 * z * series;
}

/* Takes out the powers of two, then sums the Taylor series. */
double sim_exp(double x)
{
    int twos = (int)(x / ln_2);
    double rest = x - twos * ln_2;
    double sum = 1;

    for (int term = 12; term > 0; term--)
        sum = 1 + sum * (rest / term);
    return sum * power_of_two(twos);
}
