/* Times FLINT's n_factor on the decimal numbers on stdin.
 * Prints the CPU time in nanoseconds, then each number's primes on a line, with repeats. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <flint/ulong_extras.h>

/* A word has at most 64 primes. Results are packed, so that storing them costs FLINT little. */
enum { MAX_NUMBERS = 1 << 22, ROOM_FOR_PRIMES = 8 * MAX_NUMBERS };

int main(void) {
    static ulong numbers[MAX_NUMBERS], primes[ROOM_FOR_PRIMES + 65];
    size_t count = 0, used = 0;
    while (count < MAX_NUMBERS && scanf("%lu", &numbers[count]) == 1) count++;
    memset(primes, 0, 8 * count * sizeof(ulong)); /* Takes the page faults off the clock. */

    clock_t start = clock();
    for (size_t i = 0; i < count && used < ROOM_FOR_PRIMES; i++) {
        n_factor_t factors;
        n_factor_init(&factors);
        n_factor(&factors, numbers[i], 1);
        for (int j = 0; j < factors.num; j++)
            for (int e = factors.exp[j]; e > 0; e--) primes[used++] = factors.p[j];
        primes[used++] = 0;
    }
    printf("%.0f\n", 1e9 * (clock() - start) / CLOCKS_PER_SEC);

    for (size_t i = 0; i < used; i++) {
        if (primes[i]) printf("%lu ", primes[i]);
        else putchar('\n');
    }
    return 0;
}
