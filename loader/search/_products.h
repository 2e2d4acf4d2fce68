/* Dot products of 8-bit codes: QUERIES rows against up to PANELS panels of LANES members.
 *
 * A panel holds four dimensions of each of its members, then the next four, and so on. Its codes
 * are unsigned, LEVELS too high. LEVELS is as large as lets AVX2 add two products in 16 bits, so
 * both versions give the same sums.
 */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

enum { LEVELS = 90, LANES = 16, QUERIES = 8, PANELS = 3 };

#define AVX2 __attribute__((target("avx2,fma")))
#define VNNI __attribute__((target("avx2,fma,avx512f,avx512vnni")))
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

typedef int32_t Sums[QUERIES][PANELS * LANES];
typedef void Products(const int8_t **queries, const uint8_t *panels, int count, int64_t stride,
                      Sums sums);

INLINE int32_t four_codes(const int8_t *codes) {
    int32_t four;
    memcpy(&four, codes, 4);
    return four;
}

AVX2 static void products_avx2(const int8_t **queries, const uint8_t *panels, int count,
                               int64_t stride, Sums sums) {
    const __m256i ones = _mm256_set1_epi16(1);
    for (int panel = 0; panel < count; panel++) {
        /* Sixteen registers hold the sums of four queries. */
        for (int first = 0; first < QUERIES; first += 4) {
            __m256i sum[4][2];
            UNROLLED for (int q = 0; q < 4; q++) sum[q][0] = sum[q][1] = _mm256_setzero_si256();
            const __m256i *members = (const __m256i *)(panels + panel * stride * LANES);
            for (int64_t at = 0; at < stride; at += 4, members += 2) {
                __m256i halves[2] = {_mm256_loadu_si256(members), _mm256_loadu_si256(members + 1)};
                UNROLLED for (int q = 0; q < 4; q++) {
                    __m256i query = _mm256_set1_epi32(four_codes(queries[first + q] + at));
                    UNROLLED for (int h = 0; h < 2; h++) {
                        __m256i pairs = _mm256_maddubs_epi16(halves[h], query);
                        sum[q][h] = _mm256_add_epi32(sum[q][h], _mm256_madd_epi16(pairs, ones));
                    }
                }
            }
            UNROLLED for (int q = 0; q < 4; q++) UNROLLED for (int h = 0; h < 2; h++)
                _mm256_storeu_si256((__m256i *)&sums[first + q][panel * LANES + 8 * h], sum[q][h]);
        }
    }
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
                               int64_t stride, Sums sums) {
    if (count == 3) vnni_tile(queries, panels, 3, stride, sums);
    else if (count == 2) vnni_tile(queries, panels, 2, stride, sums);
    else vnni_tile(queries, panels, 1, stride, sums);
}
