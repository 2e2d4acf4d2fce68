/* The inner loops of approximate search, on 8-bit codes. quantised.py lays out every argument.
 *
 * It is for x86-64, with GCC or Clang. Elsewhere the build skips it, and NumPy does the work.
 */
#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <math.h>

#include "_products.h"

/* Raise it here and in processor.py with any change to the structs or the arguments. */
#define LAYOUT 3

/* Below this many squared steps, rounding moves a gap by over 2%, so floats measure it. */
#define FINE_GAP 800.0f

/* A point is `step` times its codes. For AVX2, `excess` holds two numbers of 16 bits. */
typedef struct { float step, half_norm; int32_t excess; } Scale;
typedef struct {
    float step[LANES], half_norm[LANES], weight[LANES];
    int32_t row[LANES];
} Panel;
typedef struct { float score, gap, weight; int32_t row; } Candidate;
typedef struct {
    Scale scale;
    int32_t row, visible;
    /* What a unit of weight adds to a score, and the gap that counts as zero. */
    float share, noise;
    float nearest;
    int32_t nearest_row;
    /* The last of the shortlist. */
    float bar;
} Query;

typedef struct {
    Products *products;
    int64_t width, stride;
    const float *query_points, *member_points;
    const int8_t *codes;
    Query *queries;
    const uint8_t *members;
    const Panel *panels;
    /* `length` candidates a query, the best first. */
    Candidate *shortlists;
    int64_t length;
    /* The formula's p, and the power of its ratio of gaps. At power 0 the least gap wins. */
    float p;
    int power;
} Scan;

AVX2 INLINE float sum_of(__m256 lanes) {
    return (lanes[0] + lanes[1] + lanes[2] + lanes[3]) + (lanes[4] + lanes[5] + lanes[6] + lanes[7]);
}

AVX2 static float float_gap(const float *a, const float *b, int64_t width) {
    __m256 even = _mm256_setzero_ps(), odd = even;
    int64_t at = 0;
    for (; at + 16 <= width; at += 16) {
        __m256 low = _mm256_loadu_ps(a + at) - _mm256_loadu_ps(b + at);
        __m256 high = _mm256_loadu_ps(a + at + 8) - _mm256_loadu_ps(b + at + 8);
        even += low * low, odd += high * high;
    }
    float sum = sum_of(even + odd);
    for (; at < width; at++) sum += (a[at] - b[at]) * (a[at] - b[at]);
    return sum / 2;
}

/* Sums over the first two of each four dimensions, and over the others. */
typedef struct { int32_t codes[2], squares[2]; } Halves;

AVX2 INLINE int32_t half_of(__m256i pairs, int half) {
    __v8si lanes = (__v8si)pairs;
    return lanes[half] + lanes[half + 2] + lanes[half + 4] + lanes[half + 6];
}

AVX2 INLINE Halves halves_of(const int8_t *codes, int64_t width) {
    __m256i sums = _mm256_setzero_si256(), squares = sums;
    int64_t at = 0;
    for (; at + 16 <= width; at += 16) {
        __m256i wide = _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)(codes + at)));
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(wide, _mm256_set1_epi16(1)));
        squares = _mm256_add_epi32(squares, _mm256_madd_epi16(wide, wide));
    }
    Halves found = {{half_of(sums, 0), half_of(sums, 1)}, {half_of(squares, 0), half_of(squares, 1)}};
    for (; at < width; at++)
        found.codes[at / 2 % 2] += codes[at], found.squares[at / 2 % 2] += codes[at] * codes[at];
    return found;
}

AVX2 static void encode_row(const float *point, const float *centre, int64_t width,
                            int8_t *restrict codes, Scale *scale, int vnni) {
    /* Positive floats order as their bits do, and compilers vectorise an integer maximum. */
    union { float value; int32_t bits; } each, largest = {1e-30f};
    int32_t top = largest.bits;
    for (int64_t at = 0; at < width; at++) {
        each.value = fabsf(point[at] - centre[at]);
        top = each.bits > top ? each.bits : top;
    }
    largest.bits = top;
    float step = largest.value / LEVELS;
    Halves sums;
    for (;;) {
        float inverse = 1 / step;
        for (int64_t at = 0; at < width; at++)
            codes[at] = (int8_t)((int32_t)((point[at] - centre[at]) * inverse + (LEVELS + 1.5f))
                                 - LEVELS - 1);
        sums = halves_of(codes, width);
        int32_t most = sums.squares[0] > sums.squares[1] ? sums.squares[0] : sums.squares[1];
        if (vnni || most <= MOST_SQUARES || !isfinite(step)) break;
        step *= 1.01f * sqrtf((float)most / MOST_SQUARES);
    }
    uint32_t low = LEVELS * sums.codes[0], high = LEVELS * sums.codes[1];
    *scale = (Scale){step, step * step * (float)(sums.squares[0] + sums.squares[1]) / 2,
                     (int32_t)(vnni ? low + high : (low & 0xFFFF) | high << 16)};
}

AVX2 INLINE __m256 gaps_of(const Scale *query, const Panel *panel, const int32_t *sums, int lane) {
    __m256i dots = _mm256_loadu_si256((const __m256i *)(sums + lane));
    __m256 steps = _mm256_loadu_ps(panel->step + lane) * query->step;
    return _mm256_loadu_ps(panel->half_norm + lane) + query->half_norm
           - _mm256_cvtepi32_ps(dots) * steps;
}

AVX2 INLINE float score_of(const Scan *scan, const Query *query, float gap, float weight) {
    if (!scan->power) return -gap;
    float ratio = query->nearest / gap;
    return scan->p * (scan->power == 2 ? ratio * ratio : ratio) + query->share * weight;
}

INLINE int beats(Candidate one, Candidate other) {
    return one.score > other.score || (one.score == other.score && one.row < other.row);
}

/* Puts `candidate` in order among the first `place` entries, over the entry at `place`. */
INLINE void insert(Candidate *shortlist, int64_t place, Candidate candidate) {
    for (; place && beats(candidate, shortlist[place - 1]); place--)
        shortlist[place] = shortlist[place - 1];
    shortlist[place] = candidate;
}

AVX2 static void offer(const Scan *scan, Query *query, Candidate *shortlist, Candidate candidate) {
    Candidate *last = shortlist + scan->length - 1;
    if (candidate.gap < FINE_GAP * query->scale.step * query->scale.step) {
        /* In a heap of duplicates, most could not enter even at gap zero. */
        candidate.score = score_of(scan, query, query->noise, candidate.weight);
        if (query->nearest == query->noise && !beats(candidate, *last)) return;
        candidate.gap = float_gap(scan->query_points + query->row * scan->width,
                                  scan->member_points + candidate.row * scan->width, scan->width);
    }
    if (candidate.gap < query->noise) candidate.gap = query->noise;
    if (candidate.gap < query->nearest) {
        query->nearest = candidate.gap, query->nearest_row = candidate.row;
        for (int64_t at = 0; scan->power && at < scan->length && shortlist[at].row >= 0; at++) {
            shortlist[at].score = score_of(scan, query, shortlist[at].gap, shortlist[at].weight);
            insert(shortlist, at, shortlist[at]);
        }
    }
    candidate.score = score_of(scan, query, candidate.gap, candidate.weight);
    if (beats(candidate, *last)) insert(shortlist, scan->length - 1, candidate);
    query->bar = last->score;
}

/* Offers the members of a panel that may enter the shortlist, or be the nearest. */
AVX2 INLINE void sift(const Scan *scan, int64_t place, const Panel *panel, const int32_t *sums) {
    Query *query = scan->queries + place;
    float fine = FINE_GAP * query->scale.step * query->scale.step;
    for (int lane = 0; lane < LANES; lane += 8) {
        __m256 gaps = gaps_of(&query->scale, panel, sums, lane);
        float reach = scan->power ? query->nearest : -query->bar;
        __m256 pass = _mm256_cmp_ps(gaps, _mm256_set1_ps(reach > fine ? reach : fine), _CMP_LE_OQ);
        if (scan->power) {
            __m256 ratios = query->nearest / gaps;
            if (scan->power == 2) ratios *= ratios;
            __m256 scores = scan->p * ratios + query->share * _mm256_loadu_ps(panel->weight + lane);
            pass = _mm256_or_ps(pass, _mm256_cmp_ps(scores, _mm256_set1_ps(query->bar), _CMP_GE_OQ));
        }
        __m256i early = _mm256_cmpgt_epi32(_mm256_set1_epi32(query->visible),
                                           _mm256_loadu_si256((const __m256i *)(panel->row + lane)));
        int mask = _mm256_movemask_ps(_mm256_and_ps(pass, _mm256_castsi256_ps(early)));
        for (; mask; mask &= mask - 1) {
            int at = __builtin_ctz(mask);
            Candidate candidate = {0, gaps[at], panel->weight[lane + at], panel->row[lane + at]};
            offer(scan, query, scan->shortlists + place * scan->length, candidate);
        }
    }
}

INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

INLINE void prefetch(const void *start, int64_t bytes) {
    for (int64_t at = 0; at < bytes + 63; at += 64) __builtin_prefetch((const char *)start + at);
}

/* The products of a tile's queries with the `count` panels from `first` on. */
INLINE void multiply(const Scan *scan, const int8_t **codes, const int32_t *excess, int64_t first,
                     int count, Sums sums) {
    const uint8_t *members = scan->members + first * scan->stride * LANES;
    scan->products(codes, excess, members, count, scan->stride, sums);
}

/* One group, which is the panels from `first` to `end`, for each of its visitors. */
AVX2 static void scan_group(const Scan *scan, int64_t first, int64_t end, const int32_t *visitors,
                            int64_t count) {
    Sums sums;
    for (int64_t start = 0; start < count; start += QUERIES) {
        const int8_t *codes[QUERIES];
        int64_t queries = least(QUERIES, count - start), seen = first;
        int32_t excess[QUERIES];
        for (int q = 0; q < QUERIES; q++) {
            int64_t place = visitors[start + least(q, queries - 1)];
            codes[q] = scan->codes + place * scan->stride;
            excess[q] = scan->queries[place].scale.excess;
            while (seen < end && scan->panels[seen].row[0] < scan->queries[place].visible) seen++;
        }
        for (int64_t next = start + QUERIES; next < least(count, start + 2 * QUERIES); next++) {
            prefetch(scan->codes + visitors[next] * scan->stride, least(scan->stride, 512));
            prefetch(scan->queries + visitors[next], 1);
        }
        for (int64_t panel = first; panel < seen; panel += PANELS) {
            int panels = (int)least(PANELS, seen - panel);
            multiply(scan, codes, excess, panel, panels, sums);
            for (int q = 0; q < queries; q++)
                for (int p = 0; p < panels; p++)
                    sift(scan, visitors[start + q], scan->panels + panel + p, sums[q] + p * LANES);
        }
    }
}

/* `visits` has `each` groups a query, or -1. Group g is the panels from starts[g] to starts[g+1]. */
static int scan_groups(const Scan *scan, const int32_t *visits, int64_t queries, int64_t each,
                       const int64_t *starts, int64_t groups) {
    int64_t *ends = calloc(groups + 1, sizeof *ends);
    int32_t *visitors = malloc((queries * each + 1) * sizeof *visitors);
    int allocated = ends && visitors;
    if (allocated) {
        for (int64_t at = 0; at < queries * each; at++) ends[visits[at] + 1] += visits[at] >= 0;
        for (int64_t group = 0; group < groups; group++) ends[group + 1] += ends[group];
        for (int64_t place = 0; place < queries; place++)
            for (int64_t at = place * each; at < (place + 1) * each; at++)
                if (visits[at] >= 0) visitors[ends[visits[at]]++] = (int32_t)place;
        for (int64_t group = 0, start = 0; group < groups; start = ends[group++])
            scan_group(scan, starts[group], starts[group + 1], visitors + start, ends[group] - start);
    }
    free(ends), free(visitors);
    return allocated;
}

AVX2 static void all_gaps(const Scan *scan, const Scale *scales, int64_t queries, int64_t count,
                          float *gaps) {
    Sums sums;
    for (int64_t start = 0; start < queries; start += QUERIES) {
        const int8_t *codes[QUERIES];
        int32_t excess[QUERIES];
        for (int q = 0; q < QUERIES; q++) {
            int64_t place = least(start + q, queries - 1);
            codes[q] = scan->codes + place * scan->stride;
            excess[q] = scales[place].excess;
        }
        for (int64_t panel = 0; panel < count; panel += PANELS) {
            int panels = (int)least(PANELS, count - panel);
            multiply(scan, codes, excess, panel, panels, sums);
            for (int64_t q = start; q < least(start + QUERIES, queries); q++)
                for (int at = 0; at < panels * LANES; at += 8)
                    _mm256_storeu_ps(gaps + (q * count + panel) * LANES + at,
                                     gaps_of(scales + q, scan->panels + panel + at / LANES,
                                             sums[q - start] + at / LANES * LANES, at % LANES));
        }
    }
}

#define COUNT(buffer, type) ((int64_t)((buffer).len / sizeof(type)))

static PyObject *released(Py_buffer *buffers, int count) {
    while (count--) PyBuffer_Release(buffers + count);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *encode(PyObject *module, PyObject *arguments) {
    enum { POINTS, ROWS, CENTRE, CODES, SCALES, ALL };
    Py_buffer b[ALL];
    Py_ssize_t stride;
    int vnni;
    if (!PyArg_ParseTuple(arguments, "y*y*y*w*w*np", b, b + 1, b + 2, b + 3, b + 4, &stride, &vnni))
        return NULL;
    const int32_t *rows = b[ROWS].buf;
    const float *points = b[POINTS].buf;
    int64_t width = COUNT(b[CENTRE], float), count = COUNT(b[ROWS], int32_t);
    Py_BEGIN_ALLOW_THREADS
    for (int64_t at = 0; at < count; at++) {
        prefetch(points + rows[least(at + 2, count - 1)] * width, least(4 * width, 2048));
        encode_row(points + rows[at] * width, b[CENTRE].buf, width,
                   (int8_t *)b[CODES].buf + at * stride, (Scale *)b[SCALES].buf + at, vnni);
    }
    Py_END_ALLOW_THREADS
    return released(b, ALL);
}

static PyObject *scan(PyObject *module, PyObject *arguments) {
    enum { QUERY_POINTS, CODES, STATES, SHORTLISTS, POINTS, MEMBERS, SIDES, STARTS, VISITS, ALL };
    Py_buffer b[ALL];
    Py_ssize_t width;
    float p;
    int power, vnni, done;
    if (!PyArg_ParseTuple(arguments, "y*y*w*w*y*y*y*y*y*nfip", b, b + 1, b + 2, b + 3, b + 4, b + 5,
                          b + 6, b + 7, b + 8, &width, &p, &power, &vnni))
        return NULL;
    int64_t queries = COUNT(b[STATES], Query);
    if (!queries) return released(b, ALL);
    Scan job = {vnni ? products_vnni : products_avx2, width, b[CODES].len / queries,
                b[QUERY_POINTS].buf, b[POINTS].buf, b[CODES].buf, b[STATES].buf, b[MEMBERS].buf,
                b[SIDES].buf, b[SHORTLISTS].buf, COUNT(b[SHORTLISTS], Candidate) / queries, p, power};
    Py_BEGIN_ALLOW_THREADS
    done = scan_groups(&job, b[VISITS].buf, queries, COUNT(b[VISITS], int32_t) / queries,
                       b[STARTS].buf, COUNT(b[STARTS], int64_t) - 1);
    Py_END_ALLOW_THREADS
    if (!done) PyErr_NoMemory();
    return released(b, ALL);
}

static PyObject *gaps(PyObject *module, PyObject *arguments) {
    enum { CODES, SCALES, MEMBERS, SIDES, GAPS, ALL };
    Py_buffer b[ALL];
    Py_ssize_t stride;
    int vnni;
    if (!PyArg_ParseTuple(arguments, "y*y*y*y*w*np", b, b + 1, b + 2, b + 3, b + 4, &stride, &vnni))
        return NULL;
    Scan job = {.products = vnni ? products_vnni : products_avx2, .stride = stride,
                .codes = b[CODES].buf, .members = b[MEMBERS].buf, .panels = b[SIDES].buf};
    Py_BEGIN_ALLOW_THREADS
    all_gaps(&job, b[SCALES].buf, COUNT(b[SCALES], Scale), COUNT(b[SIDES], Panel), b[GAPS].buf);
    Py_END_ALLOW_THREADS
    return released(b, ALL);
}

static PyObject *measure(PyObject *module, PyObject *arguments) {
    enum { QUERY_POINTS, ROWS, POINTS, OTHERS, GAPS, ALL };
    Py_buffer b[ALL];
    Py_ssize_t width;
    if (!PyArg_ParseTuple(arguments, "y*y*y*y*w*n", b, b + 1, b + 2, b + 3, b + 4, &width))
        return NULL;
    const int32_t *rows = b[ROWS].buf, *others = b[OTHERS].buf;
    const float *queries = b[QUERY_POINTS].buf, *points = b[POINTS].buf;
    int64_t count = COUNT(b[OTHERS], int32_t);
    Py_BEGIN_ALLOW_THREADS
    for (int64_t at = 0; at < count; at++) {
        int32_t ahead = others[least(at + 3, count - 1)];
        if (ahead >= 0) prefetch(points + ahead * width, least(4 * width, 2048));
        const float *query = queries + rows[at / (count / COUNT(b[ROWS], int32_t))] * width;
        ((float *)b[GAPS].buf)[at] =
            others[at] < 0 ? INFINITY : float_gap(query, points + others[at] * width, width);
    }
    Py_END_ALLOW_THREADS
    return released(b, ALL);
}

static PyObject *features(PyObject *module, PyObject *unused) {
    int avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    int vnni = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vnni");
    return Py_BuildValue("{s:i,s:i,s:i}", "avx2", avx2, "vnni", vnni, "layout", LAYOUT);
}

static PyMethodDef methods[] = {
    {"encode", encode, METH_VARARGS, NULL},    {"scan", scan, METH_VARARGS, NULL},
    {"gaps", gaps, METH_VARARGS, NULL},        {"measure", measure, METH_VARARGS, NULL},
    {"features", features, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL},
};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kernel", NULL, 0, methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModule_Create(&definition); }
