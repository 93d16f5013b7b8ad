"""Every table's columns: name, Spark type and comment."""

Column = tuple[str, str, str]
AUTHOR_ID = ("author_id", "string", "Keyed hash of the user name; a post with no author stands as its own")
SENTENCE_ID = ("sentence_id", "string", "The comment's id, a colon and the sentence's place in it")
SUBREDDIT = ("subreddit", "string", "Where it was posted")
SIDE = ("side", "string", "target or reference; null for an author on neither")
EXPRESSION = ("expression", "string", "The words, in lower case")
STAGE = ("stage", "string", "Name of the stage")
POST = [
    ("id", "string", "Reddit's id: a comment's without t1_, a submission's with t3_"),
    AUTHOR_ID,
    ("parent_id", "string", "The id of the post that this answers"),
    ("parent_author_id", "string", "That post's author, if the crawl saw them"),
    SUBREDDIT,
    ("created_at", "timestamp", "When it was posted, in UTC"),
    ("body", "string", "The text, with mentions of users masked"),
    ("is_bot", "boolean", "Whether the author's name or the text marks a bot"),
]
THREAD_ID = ("thread_id", "string", "The id of the submission that it stands under")
OFFSETS = [
    ("start_char", "int", "Offset of the first character in the sentence, in code points from 0"),
    ("end_char", "int", "Offset past the last character"),
]
FLAIR = [("flair", "string", "The flair's text"), ("css_class", "string", "The flair's CSS class")]
SOURCE = ("source", "string", "The input file, with any user's name masked; or crawl")
LINE = ("line", "bigint", "The line on which the record starts; in Parquet, a workbook or a JSON array, its row")
AUTHOR_TAG = ("author_tag", "bigint", "A sealed checksum, by which the author's rows are found in dumps")
USES = [
    ("target_count", "bigint", "Times its words occur in all of the target's sentences"),
    ("reference_count", "bigint", "Times its words occur in all of the reference's sentences"),
]
USERS = [
    ("target_authors", "bigint", "The target's authors who use it, in any sentence"),
    ("reference_authors", "bigint", "The reference's authors who use it, in any sentence"),
]
LEAN = ("lean", "double", "Log odds that a user of it is the target's, against authors who write as much")
Q_VALUE = ("q_value", "double", "The false discovery rate at which the sides' authors differ in using it")
LOG_ODDS_Z = ("log_odds_z", "double", "z-score of the log-odds ratio of the two counts, with a prior")
CORE = ("core", "string", "The expression that it is listed under; itself, unless it is folded")

DATASET = ("dataset", "string", "The data set's name")
BLACK_BOX = ("black_box", "string", "forest, mlp, distilbert, or a user's model as it was named")
CELL = [DATASET, BLACK_BOX, ("method", "string", "The method; polyjuice-stand-in is not Polyjuice's own model")]

SCHEMAS: dict[str, list[Column]] = {
    "comments": [
        *POST,
        ("label", "string", "The value that grouped it, where flair did not"),
        SOURCE,
        LINE,
        ("is_markdown", "boolean", "Whether the body is Markdown, as Reddit's are, or plain text"),
        THREAD_ID,
        ("control", "string", "Keyed hashes of its values in the columns of groups.control, between commas"),
    ],
    "flairs": [
        AUTHOR_ID,
        SUBREDDIT,
        *FLAIR,
        ("resolved_to", "string", "A country code, or a side when grouping by pattern; null if unresolved"),
        ("reason", "string", "Why it did or did not resolve"),
        SOURCE,
        AUTHOR_TAG,
    ],
    "inputs": [
        SOURCE,
        ("rows_read", "bigint", "Its records; the sum of the other columns"),
        ("kept", "bigint", "Rows in comments"),
        ("rejected", "bigint", "Rows in rejects"),
        ("in_neither_group", "bigint", "Posts that the grouping does not want"),
        ("duplicate", "bigint", "Further copies of a post that is kept"),
        ("forgotten", "bigint", "Posts that were erased or barred"),
    ],
    "crawled": [*POST, *FLAIR, AUTHOR_TAG, THREAD_ID],
    "crawl_log": [
        ("crawl", "int", "The crawl's number; one that is resumed keeps it"),
        ("kind", "string", "subreddit, thread or author; end for the row that closes a crawl"),
        SUBREDDIT,
        ("thread_id", "string", "The submission's id"),
        AUTHOR_ID,
        ("outcome", "string", "done, capped, partial, unavailable or failed"),
        ("comments", "bigint", "A thread's number of comments, as Reddit gave it"),
        ("newest_at", "bigint", "Unix time of the newest post listed"),
    ],
    "forgotten": [("key", "string", "A digest of an author's id or a post's id")],
    "rejects": [
        ("file", "string", "The input file"),
        LINE,
        ("reason", "string", "Why it could not be read"),
    ],
    "authors": [
        AUTHOR_ID,
        ("country", "string", "ISO code from flair; null if unknown or under another grouping"),
        SIDE,
        ("known_replies", "bigint", "Replies to other authors of known country"),
        ("foreign_replies", "bigint", "Replies to authors of another country"),
        ("internationality", "double", "foreign_replies / known_replies; null with no known replies"),
    ],
    "sentences": [
        SENTENCE_ID,
        ("comment_id", "string", "The id in comments"),
        AUTHOR_ID,
        SIDE,
        ("split", "string", "train, validation or test; the same for all of an author's sentences"),
        ("text", "string", "Plain text"),
        ("stratum", "bigint", "The same for sentences that agree in all of groups.control; null with no control"),
        ("matched", "boolean", "Whether it is in the sample in which the stratum says nothing of the side"),
        ("token_count", "int", "Its number of words and marks"),
    ],
    "expression_counts": [
        EXPRESSION,
        *USES,
        *USERS,
        LEAN,
        Q_VALUE,
        LOG_ODDS_Z,
        ("rank", "bigint", "By the counts alone: 1 is the most typical of the target, and the last of the reference"),
        ("kind", "string", "name or wording"),
        CORE,
        ("expected_share", "double", "The share of its authors that chance would give the target"),
        ("target_effective", "double", "target_authors, each weighted by how much the side's share leaves to tell"),
        ("reference_effective", "double", "The same for reference_authors. The lean and q_value rest on these two"),
        ("titled_share", "double", "Of its uses inside a sentence, the share with a capitalised word"),
        ("upper_share", "double", "Of those uses, the share with a word in capitals"),
    ],
    "filtered_sentences": [
        SENTENCE_ID,
        ("p_target", "double", "The filter's probability that it is typical of the target"),
        ("p_neutral", "double", "The filter's probability that it is typical of neither side"),
        ("p_reference", "double", "The filter's probability that it is typical of the reference"),
        ("kept", "boolean", "Whether the likeliest of the three is the author's own side"),
    ],
    "test_predictions": [
        SENTENCE_ID,
        ("margin", "double", "The classifier's target logit less its reference logit"),
    ],
    "phrases": [
        SENTENCE_ID,
        EXPRESSION,
        ("label", "string", "Constituent label, or the part-of-speech tag of a single word"),
        *OFFSETS,
        ("is_name", "boolean", "Whether it is tagged as a proper name; null for n-grams"),
    ],
    "expression_scores": [
        EXPRESSION,
        ("score", "double", "Mean SOC score in logits; positive means target"),
        ("score_low", "double", "Lower end of the 95% interval, with authors as the units"),
        ("score_high", "double", "Upper end of the 95% interval"),
        ("occurrences", "bigint", "Those that the score is a mean over; see phrases.candidates"),
        ("authors", "bigint", "Authors of those occurrences"),
        *USES,
        LOG_ODDS_Z,
        ("kind", "string", "name, spelling or wording"),
        ("label", "string", "Its commonest label in phrases; null if it is in none"),
        ("example", "string", "The scored sentence in which it weighs most"),
        (
            "rank",
            "bigint",
            "By evidence, then typicality: 1 is the most typical of the target, and the last of the reference",
        ),
        ("typicality", "double", "The score, the lean and the prior combined; positive means target"),
        Q_VALUE,
        *USERS,
        LEAN,
        ("prior_lean", "double", "The lean that all other words predict for it, through pretrained word vectors"),
        ("topical", "boolean", "Whether it lives in one subreddit or one week"),
        ("topic", "string", "That subreddit or week"),
        CORE,
        ("counterpart", "string", "What the other side probably writes instead"),
    ],
    "expression_usage": [
        EXPRESSION,
        ("country", "string", "Or the subreddit or column value that grouped the post; by pattern, the side"),
        SIDE,
        ("occurrences", "bigint", "In all of the country's sentences; with none there is no row"),
        ("authors", "bigint", "Authors of those occurrences"),
        ("per_million", "double", "Occurrences in a million of the country's words and marks"),
    ],
    "expression_examples": [
        EXPRESSION,
        SENTENCE_ID,
        ("text", "string", "The sentence"),
        *OFFSETS,
        ("score", "double", "The SOC score of this one occurrence"),
    ],
    "expression_pairs": [
        ("target_expression", "string", "What the target prefers"),
        ("reference_expression", "string", "What the reference prefers in its place"),
        ("kind", "string", "spelling, vocabulary or grammar"),
        ("similarity", "double", "A cosine of the two, alone and in their contexts"),
        ("log_odds", "double", "The log odds ratio of the choice between the two"),
        ("q_value", "double", "The false discovery rate at which the sides differ in that choice"),
        ("rank", "bigint", "1 is the best, by likeness and evidence"),
        ("target_choice", "double", "Of the target's authors who write either, the share with its own expression"),
        ("reference_choice", "double", "The same for the reference and its own expression"),
        ("entailment", "double", "The probability that one keeps a sentence's meaning in the other's place"),
    ],
    "expression_groups": [
        EXPRESSION,
        ("group", "string", "A country or value, as in expression_usage"),
        ("lean", "double", "Log odds that a user of it is of this group and of no other, against chance"),
        ("q_value", "double", "The false discovery rate at which this group differs from the others"),
        ("rank", "bigint", "Within the group: 1 is the most typical. Names are ranked among the rest"),
        ("kind", "string", "name or wording"),
        ("authors", "bigint", "The group's authors who use it"),
        ("other_authors", "bigint", "The other groups' authors who use it"),
    ],
    "pair_vectors": [
        ("target_expression", "string", "As in expression_pairs; null in the one row that holds the mean of all uses"),
        ("reference_expression", "string", "As in expression_pairs"),
        (
            "target_vector",
            "binary",
            "The mean state of its uses in the pair's sense, at a signed byte a number, for check",
        ),
        ("reference_vector", "binary", "The same for the reference's expression"),
    ],
    "expression_senses": [
        EXPRESSION,
        ("sense", "string", "A cue: the words that most often stand beside it in this sense"),
        ("example", "string", "A sentence that is typical of the sense"),
        ("target_authors", "bigint", "The target's authors with this sense, among the word's sampled uses"),
        ("reference_authors", "bigint", "The same for the reference"),
        (
            "lean",
            "double",
            "Log odds that a user of this sense is the target's, against all words' sampled uses",
        ),
        ("q_value", "double", "The false discovery rate at which the word's senses lean apart"),
        ("score", "double", "Mean SOC score of its uses; positive means target"),
    ],
    "counterfactuals": [
        *CELL,
        ("text_id", "int", "The text's place among those of its data set; the same for all methods"),
        ("text", "string", "The test text"),
        ("counterfactual", "string", "A text that the black box labels differently; null if none was found"),
        ("flipped", "boolean", "Whether there is one, confirmed by asking the black box again"),
        ("label", "string", "The black box's label for the text"),
        ("new_label", "string", "Its label for the counterfactual"),
        ("word_edits", "int", "Levenshtein distance over words and marks, ignoring case and spacing"),
        ("embedding_distance", "double", "Cosine distance of the two Sentence-BERT embeddings"),
        ("lm_loss", "double", "The judging model's mean token loss on the counterfactual, in nats"),
        ("text_lm_loss", "double", "The same on the text, where there is a counterfactual"),
        ("queries", "bigint", "Texts sent to the black box, the original and the last check included"),
        ("seconds", "double", "Time of the search, without loading and training"),
        ("failure", "string", "Why there is no counterfactual, or no measures of it"),
        ("probability", "double", "The black box's probability of label; null if it gives labels alone"),
        ("new_probability", "double", "Its probability of new_label for the counterfactual"),
        ("judge_agrees", "boolean", "Whether the judge also gives new_label; null unless it gave the text label"),
        ("grammatical", "boolean", "Whether the grammar judge rejects no more sentences; null if it rejected them all"),
    ],
    "counterfactual_summary": [
        *CELL,
        ("texts", "bigint", "Texts explained"),
        ("flip_rate", "double", "The share of them that flipped"),
        ("median_word_edits", "double", "Over the flips"),
        ("median_embedding_distance", "double", "Over the flips"),
        ("median_lm_loss", "double", "Over the flips"),
        ("median_added_lm_loss", "double", "Of lm_loss less text_lm_loss, over the flips"),
        ("median_queries", "double", "Over all texts"),
        ("mean_seconds", "double", "Over all texts"),
        ("max_queries", "bigint", "The budget for one text"),
        ("training_seconds", "double", "Time to train the method's model, if it has one"),
        ("black_box_accuracy", "double", "On up to 1,000 test texts; null for a user's model"),
        ("judged_texts", "bigint", "Flips of texts to which the judge gave the black box's label"),
        ("judge_agreement", "double", "The share of those for which it also gives the new label"),
        ("grammatical_rate", "double", "The share of flips that are grammatical, of those with a verdict"),
    ],
    "counterfactual_comparisons": [
        DATASET,
        BLACK_BOX,
        ("measure", "string", "word_edits, embedding_distance or lm_loss"),
        ("method", "string", "One method"),
        ("other_method", "string", "The other"),
        ("texts", "bigint", "Texts that both flip"),
        ("mean_difference", "double", "The method's value less the other's"),
        ("p_value", "double", "Of a paired t-test, with Bonferroni's correction over the pairs of methods"),
    ],
    "metrics": [
        STAGE,
        ("name", "string", "What was measured or counted"),
        ("value", "double", "The figure"),
    ],
    "runs": [
        ("run_id", "string", "Shared by the stages of one command"),
        STAGE,
        ("status", "string", "done or failed"),
        ("started_at", "timestamp", "When the stage began, in UTC"),
        ("seconds", "double", "How long it took"),
        ("inputs", "string", "JSON: the files and tables that it read"),
        ("settings", "string", "JSON: the settings that it depends on"),
    ],
}


def columns(table: str) -> list[str]:
    return [name for name, _, _ in SCHEMAS[table]]


def ddl(table: str) -> str:
    return ", ".join(f"{name} {kind}" for name, kind, _ in SCHEMAS[table])
