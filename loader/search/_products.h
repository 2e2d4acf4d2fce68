/* Dot products of 8-bit codes: QUERIES rows against up to PANELS panels of LANES members.
 *
 * A panel holds four dimensions of each of its members, then the next four, and so on. Its codes
 * are unsigned, LEVELS too high, and each query's `excess` is what that adds to its sums. LEVELS is
 * as large as lets AVX2 add two products in 16 bits.
 */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

enum { LEVELS = 90, LANES = 16, QUERIES = 8, PANELS = 3 };
enum { AVX2_QUERIES = 4, MOST_SQUARES = INT16_MAX };

#define AVX2 __attribute__((target("avx2,fma")))
#define VNNI __attribute__((target("avx2,fma,avx512f,avx512vnni")))
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

typedef int32_t Sums[QUERIES][PANELS * LANES];
typedef void Products(const int8_t **queries, const int32_t *excess, const uint8_t *panels,
                      int count, int64_t stride, Sums sums);

INLINE int32_t four_codes(const int8_t *codes) {
    int32_t four;
    memcpy(&four, codes, 4);
    return four;
}

/* Widening costs AVX2 as much as multiplying, so it keeps two 16-bit sums a pair to the end: of the
 * first two of each four dimensions, and of the others. They may wrap around on the way. They end
 * up right if neither side's own sums of squares exceed MOST_SQUARES. */
AVX2 INLINE void avx2_tile(const int8_t **queries, const int32_t *excess, const uint8_t *panel,
                           int64_t stride, int32_t (*sums)[PANELS * LANES], int column) {
    __m256i negated[AVX2_QUERIES][2];
    UNROLLED for (int q = 0; q < AVX2_QUERIES; q++)
        negated[q][0] = negated[q][1] = _mm256_set1_epi32(excess[q]);
    for (int64_t at = 0; at < stride; at += 4) {
        __m256i members[2];
        UNROLLED for (int h = 0; h < 2; h++)
            members[h] = _mm256_loadu_si256((const __m256i *)(panel + at * LANES) + h);
        UNROLLED for (int q = 0; q < AVX2_QUERIES; q++) {
            __m256i query = _mm256_set1_epi32(four_codes(queries[q] + at));
            UNROLLED for (int h = 0; h < 2; h++)
                negated[q][h] = _mm256_sub_epi16(negated[q][h],
                                                 _mm256_maddubs_epi16(members[h], query));
        }
    }
    UNROLLED for (int q = 0; q < AVX2_QUERIES; q++) UNROLLED for (int h = 0; h < 2; h++)
        _mm256_storeu_si256((__m256i *)(sums[q] + column) + h,
                            _mm256_madd_epi16(negated[q][h], _mm256_set1_epi16(-1)));
}

AVX2 static void products_avx2(const int8_t **queries, const int32_t *excess, const uint8_t *panels,
                               int count, int64_t stride, Sums sums) {
    for (int p = 0; p < count; p++)
        for (int q = 0; q < QUERIES; q += AVX2_QUERIES)
            avx2_tile(queries + q, excess + q, panels + p * stride * LANES, stride, sums + q,
                      p * LANES);
}

VNNI INLINE void vnni_tile(const int8_t **queries, const int32_t *excess, const uint8_t *panels,
                           const int count, int64_t stride, Sums sums) {
    __m512i sum[QUERIES][PANELS], members[PANELS];
    UNROLLED for (int q = 0; q < QUERIES; q++) UNROLLED for (int p = 0; p < count; p++)
        sum[q][p] = _mm512_set1_epi32(-excess[q]);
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
VNNI static void products_vnni(const int8_t **queries, const int32_t *excess, const uint8_t *panels,
                               int count, int64_t stride, Sums sums) {
    if (count == 3) vnni_tile(queries, excess, panels, 3, stride, sums);
    else if (count == 2) vnni_tile(queries, excess, panels, 2, stride, sums);
    else vnni_tile(queries, excess, panels, 1, stride, sums);
}
