/* Times FLINT's fmpz_factor on the decimal numbers on stdin.
 * Prints the CPU time in nanoseconds, then each number's primes on a line, with repeats. */
#include <stdio.h>
#include <time.h>

#include <flint/fmpz.h>
#include <flint/fmpz_factor.h>

enum { MAX_NUMBERS = 1 << 16 };

static long long cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(void) {
    static fmpz numbers[MAX_NUMBERS];
    static fmpz_factor_t factors[MAX_NUMBERS];
    char digits[2048];
    int count = 0;
    for (; count < MAX_NUMBERS && scanf("%2047s", digits) == 1; count++) {
        if (fmpz_set_str(&numbers[count], digits, 10) != 0) return 1;
        fmpz_factor_init(factors[count]);
    }

    long long start = cpu_nanoseconds();
    for (int i = 0; i < count; i++) fmpz_factor(factors[i], &numbers[i]);
    printf("%lld\n", cpu_nanoseconds() - start);

    for (int i = 0; i < count; i++) {
        for (slong j = 0; j < factors[i]->num; j++)
            for (ulong e = factors[i]->exp[j]; e > 0; e--) {
                fmpz_print(&factors[i]->p[j]);
                putchar(' ');
            }
        putchar('\n');
    }
    return 0;
}
