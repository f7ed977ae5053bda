/* The programs of textbook.lsp, nearly line for line. Each prints its result. */

#define MOST 1001

static void bubble_sort(int *a, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n - 1 - i; j++)
            if (a[j] > a[j + 1]) {
                int greater = a[j];
                a[j] = a[j + 1];
                a[j + 1] = greater;
            }
    for (int i = 0; i < n; i++) {
        print_int(a[i]);
        putchar(' ');
    }
}

static int min(int a, int b) { return b < a ? b : a; }

static void edit_distance(const char *a, int m, const char *b, int n) {
    static int d[32][32];
    for (int i = 0; i <= m; i++) d[i][0] = i;
    for (int j = 0; j <= n; j++) d[0][j] = j;
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++) {
            int cost = a[i - 1] == b[j - 1] ? 0 : 1;
            d[i][j] = min(min(d[i - 1][j] + 1, d[i][j - 1] + 1), d[i - 1][j - 1] + cost);
        }
    print_int(d[m][n]);
}

static void count_primes(int n) {
    static char is_prime[MOST];
    for (int i = 0; i <= n; i++) is_prime[i] = 1;
    int count = 0;
    for (int i = 2; i <= n; i++)
        if (is_prime[i]) {
            count++;
            for (int j = i * i; j <= n; j += i) is_prime[j] = 0;
        }
    print_int(count);
}

static int columns[MOST];

static int is_safe(int row, int column) {
    for (int r = 0; r < row; r++) {
        int gap = columns[r] - column;
        /* No `abs`: clang computes it with an xor, which transformer-vm takes for `!=`. */
        if (gap == 0 || gap == row - r || gap == r - row) return 0;
    }
    return 1;
}

static int place(int n, int row) {
    if (row == n) return 1;
    int count = 0;
    for (int column = 0; column < n; column++)
        if (is_safe(row, column)) {
            columns[row] = column;
            count += place(n, row + 1);
        }
    return count;
}

static void queens(int n) { print_int(place(n, 0)); }
