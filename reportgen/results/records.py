"""The records of `metrics.json`. Fields are a public format: add optional ones, change none."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from reportgen.catalogue import Reason
from reportgen.study import GroupedColumn, GroupKind
from reportgen.tasks import TaskName
from reportgen.tasks.task import PrimaryReason

FORMAT_VERSION = 1

Amount = Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0)]  # whole unless rows are weighted
Share = Annotated[float, Meta(ge=0, le=1)]
Index = Annotated[int, Meta(ge=0)]
Argument = str | int | float | bool | list[str] | None
Test = Literal[
    "delong",
    "mcnemar",
    "mover",
    "influence",
    "corrected_t",
    "unpaired",
    "seeds",
    "wilcoxon",
    "each_dataset",
    "tango",
    "folds",
]
EntityErrorKind = Literal["wrong_type", "wrong_boundary", "missed", "spurious"]
ListingKind = Literal["wrong", "cell", "class", "added", "suspect", "spot", "flip", "all_wrong", EntityErrorKind]
Decision = Literal["promote", "keep", "unsure"]


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """A field at its default is left out of the JSON."""


class Estimate(Record, frozen=True):
    """One number. Undefined ones have a null value and a reason."""

    model: str
    metric: str
    value: int | float | None
    label: str | None = field(name="class", default=None)
    by: str | None = None
    group: str | None = None
    across: Literal["mean", "harmonic"] | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    sd: float | None = None  # across groups, or seeds
    method: str | None = None
    reason: Reason | None = None

    @property
    def lacks_interval(self) -> bool:
        """Tell whether there is a value, but no interval round it."""
        return self.value is not None and self.low is None


class SetDifference(Record, frozen=True):
    """A comparison within one data set."""

    group: str
    test: Test
    difference: float
    low: float
    high: float
    p: Share


class Comparison(Record, frozen=True):
    """Model a minus model b."""

    a: str
    b: str
    metric: str
    test: Test
    difference: float
    low: float
    high: float
    p: Share
    p_adjusted: Share
    label: str | None = field(name="class", default=None)
    sets: list[SetDifference] = []  # behind `each_dataset`


class Lately(Record, frozen=True):
    """A challenger less the champion in the periods since a break in time. It has no numbers if none can be had."""

    period: str  # the first of them
    difference: float | None = None
    low: float | None = None
    high: float | None = None


class Challenge(Record, frozen=True):
    """A model less the champion on the primary metric, at a level that allows for the number of challengers."""

    model: str
    decision: Decision
    test: Test
    difference: float
    low: float
    high: float
    confidence: Share
    rows_needed: Index | None = None  # to detect a gap of `gap`
    gap: float | None = None
    lately: Lately | None = None  # where that is why it is not promoted, though it would be over all periods
    but_for_gates: Decision | None = None  # where it fails a gate: what the decision would be otherwise


class Rank(Record, frozen=True):
    """A model's mean rank over the data sets; 1 is best."""

    model: str
    mean_rank: float


class Omnibus(Record, frozen=True):
    """A test of whether all models are alike."""

    test: Literal["friedman"]
    p: Share


class Lead(Record, frozen=True):
    """A stretch of two crossing curves where one model is ahead."""

    model: str
    recall: tuple[float, float]
    fpr: tuple[float, float]
    area: float


class Enclosure(Record, frozen=True):
    """Whether one model's curve lies wholly above another's."""

    a: str
    b: str
    verdict: Literal["a", "b", "identical", "cross"]
    label: str | None = field(name="class", default=None)
    crossings: Index = 0
    leads: list[Lead] = []


class Verdict(Record, frozen=True):
    """With one model, `decided` says whether it beats the trivial baseline."""

    metric: str
    why: PrimaryReason
    leader: str | None
    decided: bool
    test: Test | None = None
    label: str | None = field(name="class", default=None)
    rival: str | None = None  # the model that is hardest to tell from the leader
    undecided: list[str] = []  # those that the leader does not clearly beat
    wins: dict[str, Index] = {}  # data sets won by each model
    by: str | None = None  # the folds or the data sets whose mean it rests on
    best: list[str] = []  # those that cannot be ruled out as the best
    decision: Decision | None = None  # against the champion
    identical: list[str] = []  # the models that have the same result as the leader on every example
    unread: list[str] = []  # the models whose responses without a valid answer could change it

    @property
    def rests_on_holm(self) -> bool:
        """Tell whether the leader's tests were judged after Holm's correction, as in reports that lack `best`."""
        return not self.best


class SavedFinding(Record, frozen=True):
    """Something that a reader should know. The locales hold its words."""

    code: str
    level: Literal["warning", "note"]
    args: dict[str, Argument]


class Baseline(Record, frozen=True):
    """The best that a model can do without looking at its input."""

    metric: str
    value: float
    label: str | None = field(name="class", default=None)


class EntityErrors(Record, frozen=True):
    """A matrix's column and row for "none", and the entities by kind.

    Each true entity is right, of the wrong type, of the wrong boundary or missed. Each predicted one is right, of the
    wrong type, of the wrong boundary or spurious. One true entity can overlap several predicted ones, and the reverse.
    """

    only_true: list[Amount]  # by type, the true entities whose ends no predicted one has
    only_predicted: list[Amount]  # by type, the predicted entities whose ends no true one has
    right: Amount
    wrong_type: Amount
    wrong_boundary: Amount  # true entities
    predicted_wrong_boundary: Amount
    missed: Amount
    spurious: Amount


class Matrix(Record, frozen=True):
    """Non-zero cells as (true class, predicted class, count), classes by index."""

    model: str
    cells: list[tuple[Index, Index, Amount]]
    unanswered: list[Amount] = []  # by true class, the rows with no valid answer
    entities: EntityErrors | None = None


class DatasetClasses(Record, frozen=True):
    """One data set as a task of its own. The matrices number its own classes, and the estimates are of those."""

    group: str
    classes: Annotated[list[str], Meta(min_length=1)]
    matrices: list[Matrix]
    estimates: list[Estimate]


class Band(Record, frozen=True):
    """Pointwise intervals for the recall at some false positive rates."""

    fpr: list[Share]
    low: list[Share]
    high: list[Share]


class Curve(Record, frozen=True):
    """Thinned operating points, from the highest threshold down. No class means the micro average.

    Of entities, the positives are all the true ones, and the negatives are the wrong spans.
    """

    model: str
    positives: Amount
    negatives: Amount
    thresholds: list[float]
    tp: list[Amount]
    fp: list[Amount]
    label: str | None = field(name="class", default=None)
    places: list[Index] = []  # the decimals to which each threshold can be rounded down, with the same counts
    band: Band | None = None


class FCurves(Record, frozen=True):
    """Fβ against β: the positive class's, or the task's headline average."""

    betas: list[Annotated[float, Meta(gt=0)]]
    values: dict[str, list[float]]
    leaders: list[tuple[float, str]]  # from this β up, this model leads


class Rates(Record, frozen=True):
    """What a threshold achieves."""

    precision: float | None
    recall: float | None
    value: float | None  # of what the operating point optimises or bounds


class OperatingPoint(Record, frozen=True):
    """A threshold tuned on the evaluation data. Without `tuned`, no threshold meets the target."""

    model: str
    kind: Literal["best_f", "youden", "break_even", "target", "safe", "cost"]
    rule: str  # the F-score's name or the target
    threshold: float | None = None  # null with `tuned` means flagging nothing
    tp: Amount = 0
    fp: Amount = 0
    tuned: Rates | None = None
    cross_fitted: Rates | None = None
    places: Index | None = None  # as in `Curve`

    @property
    def is_asked_for(self) -> bool:
        """Tell whether the point comes from an option: a target, or costs."""
        return self.kind in ("target", "safe", "cost")


class GridCounts(Record, frozen=True):
    """One model's counts at each threshold of a grid."""

    model: str
    positives: Amount
    negatives: Amount
    tp: list[Amount]
    fp: list[Amount]


class ThresholdGrid(Record, frozen=True):
    """Exact counts for one class, at ascending thresholds that the models share. No class means all together."""

    label: str | None = field(name="class")
    thresholds: list[float]
    start: Index
    counts: list[GridCounts]
    points: list[OperatingPoint]
    complete: bool = False  # every distinct score is among the thresholds


class CalibrationBin(Record, frozen=True):
    """The rows whose probabilities lie in one tenth of the range."""

    count: Amount
    claimed: float
    observed: float
    low: float
    high: float


class Calibration(Record, frozen=True):
    """One model's reliability diagram."""

    model: str
    bins: list[CalibrationBin]
    ece_by_chance: float | None = None  # of perfectly calibrated probabilities, on this many rows


class DecisionCurve(Record, frozen=True):
    """The net benefit of acting where the probability is at least each threshold."""

    model: str
    prevalence: Share
    thresholds: list[Annotated[float, Meta(ge=0, lt=1)]]
    benefit: list[float]
    margin: list[float]  # half the width of its interval


class ConfidenceCut(Record, frozen=True):
    """The cut for a target: a coverage, an accuracy, or an accuracy that is to hold on new data too.

    If no cut meets the target, nothing is `answered`. Otherwise, no threshold means that every row is taken, even one
    without a valid answer.
    """

    kind: Literal["coverage", "accuracy", "safe"]
    target: Share
    threshold: float | None = None
    answered: Amount = 0
    right: Amount = 0
    low: Share | None = None  # of the accuracy
    high: Share | None = None


class CoverageCurve(Record, frozen=True):
    """How many rows have a valid answer of at least each confidence, from the highest down; and how many are right."""

    model: str
    rows: Annotated[int, Meta(gt=0)] | Annotated[float, Meta(gt=0)]
    thresholds: list[float]
    answered: list[Annotated[int, Meta(gt=0)] | Annotated[float, Meta(gt=0)]]
    right: list[Amount]
    cuts: Annotated[list[ConfidenceCut], Meta(min_length=1)]


class Gap(Record, frozen=True):
    """A rate in the highest group of a column, less that in the lowest."""

    model: str
    by: str
    metric: str
    difference: float
    low: float
    high: float
    highest: str
    lowest: str


class Histogram(Record, frozen=True):
    """Scores of positives and of negatives, between `edges`."""

    model: str
    edges: list[float]
    positives: list[Amount]
    negatives: list[Amount]


class Groups(Record, GroupedColumn, frozen=True):
    """The folds, data sets, seeds, splits or slices of one column."""

    by: str
    kind: GroupKind
    names: list[str]
    rows: list[Amount]  # of the first model that has the group
    repeats: Annotated[int, Meta(ge=1)] = 1  # of a cross-validation. `names` has the folds of them all.
    ordered: bool = False  # slices only: they are the bands of a number, or ordered categories


class GroupCounts(Record, frozen=True):
    """The positive class's counts in each fold, data set or seed that a model has. The working averages them."""

    model: str
    by: str
    counts: dict[str, tuple[Amount, Amount, Amount]]  # by group: TP, FP and FN


class Mistake(Record, frozen=True):
    """A wrong prediction, with the cells that --show names."""

    model: str
    truth: list[str]
    predicted: list[str]
    score: float | None
    shown: list[str]


class Entity(Record, frozen=True):
    """A stretch of a sentence that the truth, the model, or both have marked."""

    start: Index
    end: Index  # just after it
    truth: str | None = None
    predicted: str | None = None
    error: EntityErrorKind | None = None
    score: float | None = None


class Sentence(Record, frozen=True):
    """The entities of an example.

    With a `column`, their ends count the code points of that text in `shown`. Without, they are as the input gave them.
    """

    entities: tuple[Entity, ...]
    column: Index | None = None
    errors_left_out: Index = 0  # where a long text was cut short


class Example(Record, frozen=True):
    """A row as one model answered it, with the cells that --show names."""

    model: str
    row: Index  # in its file, from 1 below the header
    truth: list[str]
    predicted: list[str]
    shown: list[str]
    confidence: float | None = None
    suspect_label: bool = False
    picture: Index | None = None  # its place in `pictures`
    sentence: Sentence | None = None
    cut_short: bool = False  # `shown` holds only a part of a text.
    picture_left_out: bool = False  # The report had no room for it.


class Listing(Record, frozen=True):
    """How many of a model's rows are of one kind, and which of them the report holds, most confident first.

    A cell has the rows of `class` that were taken for `predicted`. The others have wrong rows only: all; of a class, or
    taken for it; that miss or add a label; with a suspect label; in a weak spot; that `rival` gets right; that no
    model gets right.

    Of entities, a list has the sentences with at least one such entity. A cell can then lack its `class` or its
    `predicted`, for "none", and each kind of error has a list.
    """

    model: str
    kind: ListingKind
    rows: Index
    examples: list[Index]  # places in `examples`
    label: str | None = field(name="class", default=None)
    predicted: str | None = None
    rival: str | None = None
    spot: Index | None = None  # its place in `weak_spots`
    entities: Index | None = None  # how many such entities all its rows have; of the wrong boundary, the true ones


class Picture(Record, frozen=True):
    """A thumbnail."""

    format: Literal["png", "jpeg"]
    data: bytes


class Flip(Record, frozen=True):
    """How two paired models' errors overlap."""

    a: str
    b: str
    only_a_right: Amount
    only_b_right: Amount
    both_wrong: Amount


class Condition(Record, frozen=True):
    """A test of one cell. `= null` is a blank, and `has` is a word in lower case."""

    column: str
    op: Literal["=", "<=", ">", "has"]
    value: str | int | float | None


class WeakSpot(Record, frozen=True):
    """Rows on which a model fails more. The rates are of all rows, and `p` of the half that was not searched."""

    model: str
    columns: list[str]
    conditions: Annotated[list[Condition], Meta(min_length=1)]
    rows: Index
    error_rate: Share
    rest_error_rate: Share
    p: Share  # corrected for the number of candidates that were tried on that half
    share_of_errors: Share


class Search(Record, frozen=True):
    """The columns that were searched for weak spots."""

    columns: list[str]
    outcomes: list[str] = []  # left out, since their values follow from the truth and the prediction


AnswerRule = Literal["whole", "json", "stated", "leading", "pattern"]


class AnswersRead(Record, frozen=True):
    """How many of a model's responses each rule found the answer in, and how many none did."""

    by_rule: dict[AnswerRule, Amount]
    unread: Amount


class ModelFacts(Record, frozen=True):
    """A model's number of rows, and the threshold behind its predictions."""

    name: str
    rows: Amount
    threshold: float | None = None
    items: Index | None = None  # where the rows are several answers to each
    examples: str | None = None  # a hash of every row's id or position, truth and weight
    buckets: str | None = None  # a hash of how those rows fall into the buckets of the sketches
    answers: AnswersRead | None = None  # where its outputs are a language model's responses


class Sketch(Record, frozen=True):
    """The rows' influences on a metric, summed in buckets of at least ten rows."""

    model: str
    metric: str
    unit: Annotated[float, Meta(ge=0, le=1e9)]
    sums: Annotated[bytes, Meta(min_length=4)]  # in units, as little-endian 16-bit integers
    label: str | None = field(name="class", default=None)
    step: Annotated[float, Meta(ge=0, le=1e9)] = (
        0.0  # about what one row could add to a change without having been seen
    )
    seeds: Annotated[int, Meta(ge=1)] = 1  # that the sums are a mean of
    by: str | None = None  # the folds or the data sets, where the influences are on the mean over those


class Change(Record, frozen=True):
    """A value less the one in an earlier report."""

    model: str
    metric: str
    difference: float
    low: float
    high: float
    p: Share
    paired: bool
    before: float
    label: str | None = field(name="class", default=None)
    by: str | None = None  # the folds or the data sets, where the values are means over those
    flips: tuple[Index, Index] | None = None  # for a class's recall: about how many examples were lost, and gained


class Earlier(Record, frozen=True):
    """The report that the changes are since."""

    name: str
    created: str
    same_examples: bool
    digest: str | None = None  # where it is a run of a site, which knows its results by this


Basis = Literal["mean", "pooled"]  # over the folds or the data sets, or of all their rows together


class Gate(Record, frozen=True):
    """The outcome of one rule on one model."""

    rule: str
    model: str
    value: float | None
    passed: bool
    before: float | None = None  # the baseline's value, where the rule is on a change
    baseline: str | None = None  # its name
    skipped: bool = False  # there is no earlier run yet
    group: str | None = None
    after: float | None = None  # the value that is set against `before`
    of_class: str | None = field(name="class", default=None)  # for a rule on each; it may be the baseline's alone
    baseline_gone: bool = False  # on a site's page: that run has since been replaced or removed
    basis: Basis | None = None  # of the value, where there are folds or data sets


class BesideRaters(Record, frozen=True):
    """How often a rater agrees with a model, less how often with another rater, on items with two ratings or more."""

    model: str
    with_raters: Share
    among_raters: Share
    difference: float
    low: float
    high: float
    confidence: Share  # which allows for the number of models


class Raters(Record, frozen=True):
    """How well the raters agree with one another, on the first model's rows."""

    names: list[str]
    alpha: float | None  # Krippendorff's; null if all ratings are the same
    agreement: Share  # the share of an item's pairs of raters who agree, averaged over items
    items: Amount  # that have two ratings or more
    rated_once: Amount
    unrated: Amount
    models: list[BesideRaters]
    alpha_low: float | None = None
    alpha_high: float | None = None
    agreement_low: Share | None = None
    agreement_high: Share | None = None
    no_majority: Amount | None = None  # the items without a truth, if that is the majority; the unrated are among them


class Source(Record, frozen=True):
    """An input, and how it was read."""

    name: str
    sha256: str | None = None
    reading: dict[str, str] = {}  # how the container was read
    roles: dict[str, list[str]] = {}  # option name to columns
    unused: list[str] = []  # the columns that have no role

    @property
    def is_matrix(self) -> bool:
        """Tell whether it is a bare table of counts, which has no other columns."""
        return "shape" in self.reading

    @property
    def has_examples(self) -> bool:
        """Tell whether it has a row for each example, and not their counts."""
        return not self.is_matrix and "count" not in self.roles


class Settings(Record, frozen=True):
    """The options that the numbers depend on."""

    confidence: Annotated[float, Meta(gt=0, lt=1)]
    betas: Annotated[list[Annotated[float, Meta(gt=0)]], Meta(min_length=1)]
    zero_division: Literal["0", "skip"]
    costs: tuple[float, float] | None = None  # of a false alarm and of a miss
    show: list[str] = []
    weighted: bool = False
    clustered: bool = False
    positive_guessed: bool = False
    report_on: str | None = None  # the split that the report is of
    champion: str | None = None
    margin: float | None = None
    metrics: list[tuple[str, str | None]] = []  # that were asked for, with their classes
    tune_on: str | None = None
    prevalence: Share | None = None
    axes_guessed: bool = False  # A confusion matrix did not say which of its axes is the truth.
    strict: bool = False  # Ill-formed tags made no entity.
    clusters_are_sentences: bool = False  # Each row is a cluster of its own, of the entities in it.

    @property
    def alpha(self) -> float:
        """Return the significance level of the report's tests."""
        return 1 - self.confidence


class Provenance(Record, frozen=True):
    """What made the report, when, and from what."""

    reportgen: str
    created: Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")]
    sources: list[Source]
    command: list[str] = []
    test_set: str | None = None  # a hash of the class counts and the first labels; equal on the same test set


class Presentation(Record, frozen=True):
    """What can be changed without the data."""

    lang: Literal["en", "zh"] = "en"
    paper: Literal["a4", "letter"] = "a4"
    title: str | None = None
    notes: str | None = None  # Markdown
    sections: list[str] = []  # only these; none means all
    explain: bool = False
    all_sections: bool = False  # They were asked for as "all", so print leaves out none of their details.
    # Only for the command that the report shows:
    notes_file: str | None = None
    templates: str | None = None
    font: str | None = None


class Results(Record, frozen=True):
    """A reportgen report."""

    format: Literal["reportgen"]
    version: Literal[1]
    task: TaskName
    classes: Annotated[list[str], Meta(min_length=1)]
    positive: str | None
    models: Annotated[list[str], Meta(min_length=1)]
    rows: Amount
    verdict: Verdict
    findings: list[SavedFinding]
    estimates: list[Estimate]
    comparisons: list[Comparison]
    enclosures: list[Enclosure]
    settings: Settings
    provenance: Provenance
    model_facts: list[ModelFacts]
    presentation: Presentation = Presentation()
    gates: list[Gate] = []
    baselines: list[Baseline] = []
    groups: list[Groups] = []
    matrices: list[Matrix] = []
    f_curves: FCurves | None = None
    curves: list[Curve] = []
    threshold_grids: list[ThresholdGrid] = []
    calibrations: list[Calibration] = []
    histograms: list[Histogram] = []
    mistakes: list[Mistake] = []
    challenges: list[Challenge] = []
    ranks: list[Rank] = []
    omnibus: Omnibus | None = None
    critical_difference: float | None = None  # in mean rank, by Nemenyi's test
    gaps: list[Gap] = []
    decision_curves: list[DecisionCurve] = []
    coverage_curves: list[CoverageCurve] = []
    series: str | None = None
    since: Earlier | None = None
    changes: list[Change] = []
    sketches: list[Sketch] = []
    flips: list[Flip] = []
    search: Search | None = None
    weak_spots: list[WeakSpot] = []
    examples: list[Example] = []
    listings: list[Listing] = []
    labels_checked: list[str] = []  # the models whose probabilities were used to find suspect labels
    pictures: list[Picture] = []
    by_dataset: list[DatasetClasses] = []  # in place of `matrices`, where the data sets have different classes
    raters: Raters | None = None
    group_counts: list[GroupCounts] = []
