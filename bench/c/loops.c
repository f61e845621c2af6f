/* The benchmark's native loops: repeated calls without Python between them, and streaming. */
#include <stddef.h>
#include <stdint.h>

typedef intptr_t Word;

/* Every argument of the C ABI is an integer or a pointer, and on x86-64 and AArch64 Linux a callee
   ignores surplus ones, so one signature serves every call. */
typedef int32_t Function(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                         Word, Word);

typedef struct {
    Function *function;
    Word args[14];
} Call;

/* Makes the calls in turn, `times` times over. Returns the first status that is not 0. */
int32_t repeat(const Call *calls, int64_t count, int64_t times) {
    for (int64_t time = 0; time < times; time++) {
        for (const Call *call = calls; call < calls + count; call++) {
            const Word *a = call->args;
            int32_t status = call->function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                            a[9], a[10], a[11], a[12], a[13]);
            if (status != 0) {
                return status;
            }
        }
    }
    return 0;
}

#ifdef __AVX512F__
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif
enum { BLOCK_BYTES = 256, BLOCK_VECTORS = BLOCK_BYTES / VECTOR_BYTES, MAX_SPANS = 16 };

typedef uint64_t Vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* Memory that is read or written, aligned to and padded to whole blocks. */
typedef struct {
    Vector *data;
    int64_t blocks;
    int64_t written;
} Span;

/* Moves one thread's share. Each step takes `burst` blocks of every span that is due, so all spans
   advance in proportion to their lengths, as a kernel's operands do. */
static void stream_share(const Span *spans, int64_t count, int64_t burst, int64_t share,
                         int64_t shares) {
    int64_t next[MAX_SPANS], end[MAX_SPANS], length[MAX_SPANS], due[MAX_SPANS], longest = 0;
    for (int64_t s = 0; s < count; s++) {
        next[s] = spans[s].blocks * share / shares;
        end[s] = spans[s].blocks * (share + 1) / shares;
        length[s] = end[s] - next[s];
        due[s] = 0;
        longest = length[s] > longest ? length[s] : longest;
    }
    Vector even = {}, odd = {};
    for (int64_t done = 0; done < longest; done += burst) {
        for (int64_t s = 0; s < count; s++) {
            due[s] += length[s];
            if (due[s] <= 0) {
                continue;
            }
            due[s] -= longest;
            int64_t stop = next[s] + burst < end[s] ? next[s] + burst : end[s];
            Vector *block = spans[s].data + next[s] * BLOCK_VECTORS;
            Vector *last = spans[s].data + stop * BLOCK_VECTORS;
            next[s] = stop;
            if (spans[s].written) {
                for (; block < last; block += BLOCK_VECTORS) {
                    for (int v = 0; v < BLOCK_VECTORS; v++) {
                        block[v] = even;
                    }
                }
            } else {
                for (; block < last; block += BLOCK_VECTORS) {
                    for (int v = 0; v < BLOCK_VECTORS; v += 2) {
                        even ^= block[v];
                        odd ^= block[v + 1];
                    }
                }
            }
        }
    }
    volatile Vector keep_the_loads = even ^ odd;
    (void)keep_the_loads;
}

/* Reads and writes the spans once, computing nothing: the time that memory alone takes. */
int32_t stream(const Span *spans, int64_t count, int64_t burst, int64_t threads) {
    if (count > MAX_SPANS) {
        return 1;
    }
    if (threads == 1) {
        stream_share(spans, count, burst, 0, 1);
        return 0;
    }
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int64_t share = 0; share < threads; share++) {
        stream_share(spans, count, burst, share, threads);
    }
    return 0;
}

/* Restores the input of a call that works in place. */
int32_t copy(void *to, const void *from, size_t bytes) {
    __builtin_memcpy(to, from, bytes);
    return 0;
}
