"""Reading format 1, whose files had one kind of model, and features that only had an order."""

from typing import Any

# These lists are what those files mean. Never change them.
_OF_THE_VOCABULARY = """
    cosine nearest_cosine mean_nearest_cosine nearer_terms nearer_hubs cosine_over_nearest_hub
    vocabulary_size child_centrality candidate_centrality child_standard_centrality
    candidate_standard_centrality child_count_rank candidate_count_rank child_close_hubness
    candidate_close_hubness child_hubness candidate_hubness
    is_longest_head is_shorter_head is_ending is_other_part contains_child child_has_head
    same_head_word same_stem shared_words child_words candidate_words child_letters
    candidate_letters child_terms_headed candidate_terms_headed child_terms_containing
    candidate_terms_containing
"""
_OF_AN_ENSEMBLE = """
    direct_log_probability direct_probability direct_best direct_logit direct_reverse_logit
    ancestor_log_probability ancestor_probability ancestor_best ancestor_logit
    ancestor_reverse_logit
    parent_of_nearest parent_of_near parent_of_synonyms ancestor_of_nearest ancestor_of_near
    ancestor_of_synonyms synonym known_descendant child_of_near sibling_of_near
    ancestor_of_ancestors ancestor_of_siblings
    cosine_to_voted_parents cosine_to_known_children nearest_voter_cosine candidate_known_ancestors
    child_known_descendants candidate_known_descendants child_known_parents candidate_known_parents
    child_direct_demand candidate_direct_demand child_ancestor_demand candidate_ancestor_demand
"""


def migrated(
    header: dict[str, Any], arrays: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A format 1 file's header and arrays, as format 2 has them."""
    roles = ("own", "background")[: len(header["networks"])]
    of_ensembles = [f"{role}.{name}" for role in roles for name in _OF_AN_ENSEMBLE.split()]
    return {
        "kind": "lstm",
        "features": _OF_THE_VOCABULARY.split() + of_ensembles,
        "encoder": header["encoder"],
        "encoder_saved": None,
        "settings": {
            "ensembles": [{"networks": count, "caseless": True} for count in header["networks"]],
            "uses_counts": header["uses_power"],
            "uses_definitions": False,
            "format_1": True,
        },
    }, {name.replace("judge.", "reranker."): array for name, array in arrays.items()}
