"""Stored tables must open in every later release. A change here needs a new format version and a migration."""

from isogloss.workspace.formats import FORMAT_VERSION
from isogloss.workspace.schemas import SCHEMAS, ddl

VERSION_2 = {
    "comments": "id string, author_id string, parent_id string, parent_author_id string, subreddit string, "
    "created_at timestamp, body string, is_bot boolean, label string, source string, "
    "line bigint, is_markdown boolean, thread_id string, control string",
    "flairs": "author_id string, subreddit string, flair string, css_class string, resolved_to string, "
    "reason string, source string, author_tag bigint",
    "inputs": "source string, rows_read bigint, kept bigint, rejected bigint, in_neither_group bigint, "
    "duplicate bigint, forgotten bigint",
    "crawled": "id string, author_id string, parent_id string, parent_author_id string, subreddit string, "
    "created_at timestamp, body string, is_bot boolean, flair string, css_class string, "
    "author_tag bigint, thread_id string",
    "crawl_log": "crawl int, kind string, subreddit string, thread_id string, author_id string, "
    "outcome string, comments bigint, newest_at bigint",
    "forgotten": "key string",
    "rejects": "file string, line bigint, reason string",
    "authors": "author_id string, country string, side string, known_replies bigint, "
    "foreign_replies bigint, internationality double",
    "sentences": "sentence_id string, comment_id string, author_id string, side string, split string, text string, "
    "stratum bigint, matched boolean, token_count int",
    "expression_counts": "expression string, target_count bigint, reference_count bigint, target_authors bigint, "
    "reference_authors bigint, lean double, q_value double, log_odds_z double, rank bigint, kind string, core string, "
    "expected_share double, target_effective double, reference_effective double, "
    "titled_share double, upper_share double",
    "filtered_sentences": "sentence_id string, p_target double, p_neutral double, p_reference double, kept boolean",
    "test_predictions": "sentence_id string, margin double",
    "phrases": "sentence_id string, expression string, label string, start_char int, end_char int, is_name boolean",
    "expression_scores": "expression string, score double, score_low double, score_high double, occurrences bigint, "
    "authors bigint, target_count bigint, reference_count bigint, log_odds_z double, "
    "kind string, label string, example string, rank bigint, typicality double, q_value double, target_authors bigint, "
    "reference_authors bigint, lean double, prior_lean double, topical boolean, topic string, core string, "
    "counterpart string",
    "expression_usage": "expression string, country string, side string, occurrences bigint, authors bigint, "
    "per_million double",
    "expression_examples": "expression string, sentence_id string, text string, start_char int, end_char int, "
    "score double",
    "expression_pairs": "target_expression string, reference_expression string, kind string, similarity double, "
    "log_odds double, q_value double, rank bigint, target_choice double, reference_choice double, entailment double",
    "expression_groups": "expression string, group string, lean double, q_value double, rank bigint, kind string, "
    "authors bigint, other_authors bigint",
    "pair_vectors": "target_expression string, reference_expression string, target_vector binary, "
    "reference_vector binary",
    "expression_senses": "expression string, sense string, example string, target_authors bigint, "
    "reference_authors bigint, lean double, q_value double, score double",
    "counterfactuals": "dataset string, black_box string, method string, text_id int, text string, "
    "counterfactual string, flipped boolean, label string, new_label string, word_edits int, "
    "embedding_distance double, lm_loss double, text_lm_loss double, queries bigint, seconds double, failure string, "
    "probability double, new_probability double, judge_agrees boolean, grammatical boolean",
    "counterfactual_summary": "dataset string, black_box string, method string, texts bigint, flip_rate double, "
    "median_word_edits double, median_embedding_distance double, median_lm_loss double, median_added_lm_loss double, "
    "median_queries double, mean_seconds double, max_queries bigint, training_seconds double, "
    "black_box_accuracy double, judged_texts bigint, judge_agreement double, grammatical_rate double",
    "counterfactual_comparisons": "dataset string, black_box string, measure string, method string, "
    "other_method string, texts bigint, mean_difference double, p_value double",
    "metrics": "stage string, name string, value double",
    "runs": "run_id string, stage string, status string, started_at timestamp, seconds double, "
    "inputs string, settings string",
}


def test_the_schemas_are_those_of_their_format_version():
    assert FORMAT_VERSION == 2
    assert {name: ddl(name) for name in SCHEMAS} == VERSION_2
