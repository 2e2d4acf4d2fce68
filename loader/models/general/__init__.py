"""The general guide: parents within a flat list, by weights fitted on other taxonomies."""
