/* Times PARI's Z_factor on the decimal numbers on stdin.
 * Prints the CPU time in nanoseconds, then each number's primes on a line, with repeats. */
#include <pari/pari.h>
#include <stdio.h>
#include <time.h>

enum { MAX_NUMBERS = 1 << 16, STACK_BYTES = 1 << 28, PRIME_TABLE_LIMIT = 1 << 20 };

static long long cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(void) {
    static GEN numbers[MAX_NUMBERS], factors[MAX_NUMBERS];
    char digits[2048];
    int count = 0;
    pari_init(STACK_BYTES, PRIME_TABLE_LIMIT);
    while (count < MAX_NUMBERS && scanf("%2047s", digits) == 1) numbers[count++] = strtoi(digits);

    long long start = cpu_nanoseconds();
    for (int i = 0; i < count; i++) {
        pari_sp top = avma;
        factors[i] = gerepilecopy(top, Z_factor(numbers[i]));
    }
    printf("%lld\n", cpu_nanoseconds() - start);

    for (int i = 0; i < count; i++) {
        GEN primes = gel(factors[i], 1), exponents = gel(factors[i], 2);
        for (long j = 1; j < lg(primes); j++)
            for (long e = itos(gel(exponents, j)); e > 0; e--) printf("%s ", itostr(gel(primes, j)));
        putchar('\n');
    }
    return 0;
}
