"""The weights and thresholds of the categories. `benchmarks/categories.py --ablate` tries them."""

# Describing the items.

# The weight of each source in the similarity of two items, where their vectors have 1.
WORDS = 0.35
HEADINGS = 0.5
# Worth little on everyday lists, but it alone groups rare words, such as the names of snakes.
HYPERNYMS = 1.6
# An item has this many neighbours in a list of 500, and a few more in a longer one.
NEIGHBOURS = 8
# How much the neighbours count, beside the item, when it is compared with a name.
CONTEXT = 0.6
# A field, such as "nature", applies to a list if it has this share of the largest field's items.
LEAST_FIELD = 0.03
# The inverse temperature of an item's choice among a catalogue's names.
SHARPNESS = 18
# How much the list's use of a branch of the catalogue counts in that choice.
PRIOR = 0.7
# The cosine from which an item is a kind of a narrow name, and of the broadest.
FLOOR, FLOOR_IF_BROAD = 0.45, 0.33
# Added to that cosine where WordNet or the item's own words say so.
BONUS = 0.2

# Clustering.

# Modularity's resolution for 2,000 items, and the power of the length by which it grows.
RESOLUTION, GROWTH = 11.0, 0.35
# Two clusters are one if they are this near, as a share of how near their own items are.
NO_GAP = 0.85

# Naming.

# How well each source's names read on a menu.
HEADING_QUALITY, TAXONOMY_QUALITY, PHRASE_QUALITY, HYPERNYM_QUALITY = 1.0, 0.9, 0.9, 0.8
# The same for two names that are joined by "&", as a share of theirs.
PAIR_QUALITY = 0.8
# A phrase must be likelier than this to end in a noun: "stellar" names no kind of thing.
LEAST_NOUN = 0.6
# The weight of the cosine between a name and its items.
CLOSENESS = 0.5
# A name must be true of this share of a category's items.
LEAST_TRUE = 0.5
# It must also score this much, or examples stand in.
LEAST_SCORE = 0.3
# A name that is true of this share of the list is its subject, and of no use within it.
SUBJECT = 0.7

# The encoder knows too little of a list if this share of it has only words under this Zipf value.
MOST_UNKNOWN, RARE_WORD = 0.4, 2.8

# Nesting.

FEWEST_AT_THE_TOP, MOST_AT_THE_TOP = 5, 20
# The score that a broader name needs, and what will do while a menu is crowded.
PARENT_SCORE, PARENT_SCORE_IF_CROWDED = 0.65, 0.45
# A group of more items than this is not cut up for a few odd ones.
MANY = 30
# More items than this beside subcategories get a subcategory of their own.
MOST_LOOSE = 80

# Splitting.

# The score that a narrower name needs, and the weight in it of its items' being neighbours.
SPLIT_SCORE, TOGETHER = 0.95, 0.5

# Assigning.

# Beside an item's cosine to a category's centre: its neighbours there, and a true name.
VOTE, TRUE_NAME = 0.7, 0.4
# An item fits nowhere if it scores under this share of what items usually do.
LEAST_FIT = 0.2
# A long list gets its categories from this many items.
SAMPLE_SIZE = 4000
# The others fit nowhere under this cosine to a category's centre.
LEAST_COSINE = 0.1
