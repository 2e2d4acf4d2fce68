/* Dot products of 8-bit codes: QUERIES rows against up to PANELS panels of LANES members.
 *
 * A panel holds four dimensions of each of its members, then the next four, and so on. Its codes
 * are unsigned, LEVELS too high. The AVX2 version takes that excess out of its sums as it goes, and
 * the VNNI version leaves it to the caller. Apart from that, both give the same sums. LEVELS is as
 * large as lets AVX2 add two products in 16 bits.
 */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

enum { LEVELS = 90, LANES = 16, QUERIES = 8, PANELS = 3, RUN = 16 };

#define AVX2 __attribute__((target("avx2,fma")))
#define VNNI __attribute__((target("avx2,fma,avx512f,avx512vnni")))
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

typedef int32_t Sums[QUERIES][PANELS * LANES];
/* `is_short` says that every query and member passed `has_short_runs`. */
typedef void Products(const int8_t **queries, const uint8_t *panels, int count, int64_t stride,
                      int is_short, Sums sums);

INLINE int32_t four_codes(const int8_t *codes) {
    int32_t four;
    memcpy(&four, codes, 4);
    return four;
}

AVX2 INLINE __m128i run_of(const int8_t *codes) { return _mm_loadu_si128((const __m128i *)codes); }

/* AVX2 spends half of its multiplications on widening 16-bit sums, so it adds up a run of
 * dimensions first: the first two of each four in one sum, and the others in a second. No such sum
 * of products overflows if each side's own sum of squares does not. */
AVX2 INLINE int has_short_runs(const int8_t *codes, int64_t width) {
    __m128i most = _mm_setzero_si128();
    for (int64_t at = 0; at + RUN <= width; at += RUN) {
        __m128i sizes = _mm_abs_epi8(run_of(codes + at)), squares = _mm_maddubs_epi16(sizes, sizes);
        squares = _mm_adds_epi16(squares, _mm_srli_si128(squares, 8));
        most = _mm_max_epi16(most, _mm_adds_epi16(squares, _mm_srli_si128(squares, 4)));
    }
    return !_mm_movemask_epi8(_mm_cmpeq_epi16(most, _mm_set1_epi16(INT16_MAX)));
}

/* What the panels' offset adds to the two 16-bit sums of a query's run, or of its next four. */
AVX2 INLINE int32_t excess_of(const int8_t *codes, const int steps) {
    __m128i run = steps > 1 ? run_of(codes) : _mm_cvtsi32_si128(four_codes(codes));
    __m128i pairs = _mm_maddubs_epi16(_mm_set1_epi8(LEVELS), run);
    pairs = _mm_add_epi16(pairs, _mm_srli_si128(pairs, 8));
    return _mm_cvtsi128_si32(_mm_add_epi16(pairs, _mm_srli_si128(pairs, 4)));
}

/* Adds the products of `steps` fours of dimensions, from `at` on. The 16-bit sums may wrap around
 * on the way, and are right again once their excess is gone. */
AVX2 INLINE void add_steps(const int8_t **queries, const uint8_t *panels, int count, int64_t stride,
                           int64_t at, const int steps, Sums sums) {
    int32_t excess[QUERIES];
    UNROLLED for (int q = 0; q < QUERIES; q++) excess[q] = excess_of(queries[q] + at, steps);
    for (int p = 0; p < count; p++) {
        const __m256i *panel = (const __m256i *)(panels + (p * stride + at) * LANES);
        __m256i members[RUN / 4][2];
        UNROLLED for (int s = 0; s < steps; s++) UNROLLED for (int h = 0; h < 2; h++)
            members[s][h] = _mm256_loadu_si256(panel + 2 * s + h);
        UNROLLED for (int q = 0; q < QUERIES; q++) {
            __m256i negated[2], *sum = (__m256i *)&sums[q][p * LANES];
            negated[0] = negated[1] = _mm256_set1_epi32(excess[q]);
            UNROLLED for (int s = 0; s < steps; s++) {
                __m256i query = _mm256_set1_epi32(four_codes(queries[q] + at + 4 * s));
                UNROLLED for (int h = 0; h < 2; h++)
                    negated[h] = _mm256_sub_epi16(negated[h],
                                                  _mm256_maddubs_epi16(members[s][h], query));
            }
            UNROLLED for (int h = 0; h < 2; h++) {
                __m256i wide = _mm256_madd_epi16(negated[h], _mm256_set1_epi16(1));
                _mm256_storeu_si256(sum + h, _mm256_sub_epi32(_mm256_loadu_si256(sum + h), wide));
            }
        }
    }
}

AVX2 static void products_avx2(const int8_t **queries, const uint8_t *panels, int count,
                               int64_t stride, int is_short, Sums sums) {
    int64_t at = 0;
    memset(sums, 0, sizeof(Sums));
    for (; is_short && at + RUN <= stride; at += RUN)
        add_steps(queries, panels, count, stride, at, RUN / 4, sums);
    for (; at < stride; at += 4) add_steps(queries, panels, count, stride, at, 1, sums);
}

VNNI INLINE void vnni_tile(const int8_t **queries, const uint8_t *panels, const int count,
                           int64_t stride, Sums sums) {
    __m512i sum[QUERIES][PANELS], members[PANELS];
    UNROLLED for (int q = 0; q < QUERIES; q++) UNROLLED for (int p = 0; p < count; p++)
        sum[q][p] = _mm512_setzero_si512();
    for (int64_t at = 0; at < stride; at += 4) {
        UNROLLED for (int p = 0; p < count; p++)
            members[p] = _mm512_loadu_si512(panels + (p * stride + at) * LANES);
        UNROLLED for (int q = 0; q < QUERIES; q++) {
            __m512i query = _mm512_set1_epi32(four_codes(queries[q] + at));
            UNROLLED for (int p = 0; p < count; p++)
                sum[q][p] = _mm512_dpbusd_epi32(sum[q][p], members[p], query);
        }
    }
    UNROLLED for (int q = 0; q < QUERIES; q++) UNROLLED for (int p = 0; p < count; p++)
        _mm512_storeu_si512(&sums[q][p * LANES], sum[q][p]);
}

/* A constant count keeps the sums in registers. */
VNNI static void products_vnni(const int8_t **queries, const uint8_t *panels, int count,
                               int64_t stride, int is_short, Sums sums) {
    if (count == 3) vnni_tile(queries, panels, 3, stride, sums);
    else if (count == 2) vnni_tile(queries, panels, 2, stride, sums);
    else vnni_tile(queries, panels, 1, stride, sums);
}
