"""Praat's objects: each version and encoding, their faults, and how frequencies find their candidates."""

import struct
from dataclasses import replace

import parselmouth
import pytest
from parselmouth.praat import call

import hginterop
from hginterop.data.grammar import Grammar, Origin
from hginterop.extending.formats import Outline
from hginterop.formats.files import parse
from hginterop.formats.praat import PraatCollection, PraatGrammar, PraatPairs
from hginterop.formats.praat.frequencies import holds_only_frequencies, with_frequency_file
from hginterop.options.files import ReadOptions, WriteOptions
from tests.files import tables
from tests.files.tables import COUNTS, LABELS, MARKS, OTSOFT, H, X, Y, labels

TABLEAUX = '2\n"x" 2\n"a" 1 0\n"b" 0 2\n"y" 2\n"c" 2 1\n"d" 0 3\n'
OLD = f'2 "Max" 3 9 "Dep" 1.5 9\n0 {TABLEAUX}'
NEW = f'<LinearOT> 0\n2 "Max" 3 9 1 "Dep" 1.5 9 1\n0 {TABLEAUX}'
GRAMMAR = f'"OTGrammar 2"\n{NEW}'
PAIRS = '4 "x" "a" 3 "x" "b" 1 "y" "c" 5 "y" "d" 2\n'


def file(text):
    return f'"ooTextFile"\n{text}'.encode()


def read(text, **options):
    return parse(text if isinstance(text, bytes) else file(text), "g", ReadOptions(**options))


@pytest.mark.parametrize(
    ("text", "strategy", "values", "unused"),
    [
        (f'"OTGrammar"\n{OLD}', "OptimalityTheory", "rankings", []),
        (f"OTGrammar 1\n<exponentialhg> {OLD}", "ExponentialHG", "log weights", []),
        (GRAMMAR, "LinearOT", "weights", []),
        (
            GRAMMAR.replace("\n", "\r").replace("1.5", "3/2").replace('"d" 0 3', '"d" 0\t300%'),
            "LinearOT",
            "weights",
            [],
        ),
        (GRAMMAR.replace("> 0", "> 0.1"), "LinearOT", "weights", ["the leak of 0.1"]),
        (
            GRAMMAR.replace("9 1\n0", "9 2\n1 1 2"),
            "LinearOT",
            "weights",
            ["the constraints' plasticities", "the fixed rankings (1)"],
        ),
    ],
    ids=range(6),
)
def test_each_version_of_a_grammar(text, strategy, values, unused):
    data = read(text)
    assert (labels(data), data.constraints, data.violations.tolist()) == (LABELS, ("Max", "Dep"), MARKS)
    assert [(g.weights, g.strategy, g.values) for g in data.grammars] == [((3, 1.5), strategy, values)]
    assert data.source.set_aside == tuple(f"{part}: used only in learning" for part in unused)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("OTGrammar 2", "Sound 2", 'line 2: it holds a Praat object of class "Sound 2"'),
        ("LinearOT", "Linear", "line 3: <Linear> is none of Praat's decision strategies"),
        ('\n2 "Max"', '\n0 "Max"', "line 4: there can't be 0 constraints"),
        ("\n0 2\n", "\n0 0\n", "line 5: there can't be 0 tableaux"),
        ("\n0 2\n", "\n-1 2\n", "line 5: there can't be -1 fixed rankings"),
        ('"y" 2', '"y" 0', "line 9: there can't be 0 candidates"),
        ('"y" 2', '"y" 1.5', "line 9: the number of candidates in a tableau must be a whole number, not 1.5"),
        ("1.5", "1,5", 'line 4: Praat would not read "1,5" as 1.5'),
        ("1.5", ".5", 'line 4: Praat would not read ".5" as 0.5'),
        ("1.5", "1/0", 'line 4: "1/0" is not a number, as a ranking must be'),
        ("1.5", "1x", 'line 4: "1x" is not a number'),
        ('"b" 0 2', '"b" 0 2 7', "line 8: Praat expects an input here, but finds a number"),
        ('"b" 0 2', '"b" 0', "line 9: Praat expects a candidate's 2 marks here, but finds a text in quotation marks"),
        ('"b" 0 2', '"b" 0 -2.5', "line 8: Praat would cut the mark -2.5 to -2"),
        ('"d"', '"d', "line 11: Praat expects a candidate here, but finds a quotation that is never closed"),
        ('"d"', "<d>", "line 11: Praat expects a candidate here, but finds a word in <>"),
        ('"y" 2', '"y" 3', "but finds the end of the file"),
        ('"y" 2', '"y" 1', "more tableaux or candidates than it declares"),
        ("<Lin", "! hginterop [1]\n<Lin", "comment is damaged"),
        ("<Lin", '! hginterop {"scale": "x"}\n<Lin', "comment is damaged"),
        ("<Lin", '! hginterop {"strategy": "LinearOT", "noise": "x"}\n<Lin', "comment is damaged"),
        (GRAMMAR, f'"PairDistribution" {PAIRS}', "frequencies but no grammar.* with frequencies="),
        (GRAMMAR, '"PairDistribution" 1 "x" "a" -0.5', "can't be negative, as -0.5 is"),
        (GRAMMAR, f'"Collection" 2 "OTGrammar" "p" {OLD} "OTGrammar" "q" {OLD}', 'several grammars: "p", "q"'),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named_with_its_line(old, new, said):
    with pytest.raises(hginterop.HGInteropError, match=said):
        read(GRAMMAR.replace(old, new))


def test_our_comment_holds_only_while_the_grammar_is_as_we_wrote_it():
    comment = '! hginterop {"strategy": "LinearOT", "noise": 3, "weights": false, "abbreviations": ["M"]}\n'
    data = read(comment + GRAMMAR)
    assert (data.grammars[0].noise, data.abbreviations) == (3, ("Max", "Dep"))
    assert read(comment + GRAMMAR.replace("LinearOT", "PositiveHG")).grammars[0].noise is None
    placeholders = GRAMMAR.replace('" 3 9', '" 100 9').replace("1.5", "100")
    assert (read(comment + placeholders).grammars, read(placeholders).grammars[0].weights) == ((), (100, 100))


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    """As Praat itself saves a grammar with a fixed ranking, a reward, and labels of one, two and four bytes."""
    path = tmp_path_factory.mktemp("praat") / "g"
    text = (
        GRAMMAR.replace('"a" 1', '"é" -1')
        .replace('"b"', '"ŋa"')
        .replace('"c"', '"𝔠c"')
        .replace("\n0 2\n", "\n1 1 2 2\n")
    )
    path.write_bytes(file(text))
    call(parselmouth.read(str(path)), "Save as binary file", str(path))
    return path.read_bytes()


def test_a_binary_grammar(binary):
    data = read(binary)
    assert (labels(data), data.violations.tolist()) == ("x:é,ŋa y:𝔠c,d", [[-1, 0], *MARKS[1:]])
    assert (data.grammars[0].weights, data.grammars[0].strategy) == ((3, 1.5), "LinearOT")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"\0\0\0\3", b"\0\0\0", "cut short"),
        (b"OTGrammar 2\2", b"OTGrammar 2\7", "number 7, is not one that we know"),
        (struct.pack(">d", 1.5), struct.pack(">d", float("nan")), "a ranking is undefined"),
        (b"OTGrammar 2\2", b"OTGrammar 2\x09", "number 9, is not one that we know"),
        (b"d\0\0\0\2", b"d\0\0\0\1", "the wrong number of marks"),
        (b"d\0\0\0\2", b"d\0\0\0\3", "the wrong number of marks"),
        (b"y\0\0\0\2", b"y\xff\xff\xff\xff", "there can't be -1 candidates"),
    ],
    ids=range(7),
)
def test_a_damaged_binary_grammar(binary, old, new, said):
    with pytest.raises(hginterop.HGInteropError, match=said):
        read(new.join(binary.rsplit(old, 1)))


def counted(text, table=f"{H};{X};{Y}", which=None):
    return with_frequency_file(tables.read(table), file(text), "f", which)


REPEATS, HIDDEN = f"{H};{X};{X};{X}", rf"{H};x|A \-> a||1|;|A \-> b|||2;|B \-> c||1|1"


@pytest.mark.parametrize(
    ("pairs", "table", "expected"),
    [
        ('3 "/y/" "d" 2 "x" "a" 3 "x" "a" 4', f"{H};{X};{Y}", [7, 0, 0, 2]),
        ('2 "x" "b" 1 "z" "e" 0', f"{H};{X};{Y}", [0, 1, 0, 0]),
        ('1 "x" "b" 5', REPEATS, [0, 5, 0, 0, 0, 0]),
        ('2 "x" "b" 5 "x" "b" 6', REPEATS, [0, 11, 0, 0, 0, 0]),
        ('3 "x" "b" 5 "x" "b" 6 "x" "b" 7', REPEATS, [0, 5, 0, 6, 0, 7]),
        ('2 "x {#2}" "b" 5 "x {#3}" "a" 6', REPEATS, [0, 0, 0, 5, 6, 0]),
        ('2 "x {#4}" "b" 5 "x {#0}" "a" 6', REPEATS, [6, 5, 0, 0, 0, 0]),
        ('1 "x {#2}" "b" 5', f"{H};{X};{Y}", [0, 5, 0, 0]),
        ('2 "y {#2}" "d" 5 "z {#2}" "e" 1', f"{H};{Y};{X};z|e||1|", [0, 5, 0, 0, 1]),
        ('1 "x" "b" 5', f"{H};{Y};{X};{X}", [0, 0, 0, 5, 0, 0]),
        ('2 "x" "a" 5 "x" "a" 6', f"{H};x|a||1|;|a|||2;{X}", [5, 6, 0, 0]),
        (r'3 "x" "A" 5 "x" "A \-> b" 1 "x" "B" 2', HIDDEN, [6, 0, 2]),
    ],
)
def test_pairs_find_their_candidates(pairs, table, expected):
    assert counted(f'"PairDistribution" {pairs}', table).frequencies.tolist() == expected


def test_what_is_said_of_pairs():
    (note,) = counted(f'"PairDistribution" {PAIRS}').notes
    assert note == "The frequencies are those of f, not the file's own."
    data = counted('"PairDistribution" 2 "x" "a" 3 9\n9 "x" "b" 1 "y" "c" 5', f"{H};x|a||1|;|b|||2")
    assert data.frequencies.tolist() == [3, 1]
    assert [note[:25] for note in data.notes] == ["Only the first number aft", "The file declares 2 pairs"]
    assert [holds_only_frequencies(own, "f") for own in (file('"PairDistribution" 0'), file(GRAMMAR), b"a")] == [
        1,
        0,
        0,
    ]


COLUMNS = r'"Distributions" 2 "young" "" 2 "x \-> b" 1 2 "d" 3 4'


def test_a_distribution_is_chosen_by_name_or_number():
    with pytest.raises(
        hginterop.AmbiguousError, match=r'1, the Distributions "young"; 2, .* distribution="1"'
    ) as caught:
        counted(COLUMNS)
    assert [choice.options for choice in caught.value.choices] == [{"distribution": "1"}, {"distribution": "2"}]
    assert counted(COLUMNS, which="Young").frequencies.tolist() == [0, 1, 0, 3]
    assert counted(COLUMNS, which="2").frequencies.tolist() == [0, 2, 0, 4]


def test_a_collection():
    objects = f'"Distributions" "run" 1 "" 1 "d" 8 "OTGrammar 2" "g" {NEW} "PairDistribution" "data" {PAIRS}'
    data = read(f'"Collection" 3 {objects}')
    assert (data.frequencies.tolist(), len(data.notes)) == (COUNTS, 1)
    assert read(f'"Collection" 3 {objects}', distribution="run").frequencies.tolist() == [0, 0, 0, 8]
    with pytest.raises(hginterop.AmbiguousError, match=r'frequencies: 2, .*"data"; 3, .*"more".* distribution="2"'):
        read(f'"Collection" 4 {objects} "PairDistribution" "more" {PAIRS}')


@pytest.mark.parametrize(
    ("text", "table", "which", "said"),
    [
        (GRAMMAR, REPEATS, None, "it holds no PairDistribution"),
        (COLUMNS, REPEATS, "yung", 'no distribution "yung". Did you mean "young"'),
        ('"Distributions" 1 "" 1 "a" 1', f"{H};{X};{X}", None, '"a" is a candidate in several tableaux'),
        ('"Distributions" 1 "" 2 "a" 0 "e" 1', REPEATS, None, "belong to no candidate: e\\."),
    ],
    ids=range(4),
)
def test_frequencies_that_do_not_fit(text, table, which, said):
    with pytest.raises(hginterop.HGInteropError, match=said):
        counted(text, table, which)


def test_the_frequencies_beside_a_grammar_of_ours(tmp_path):
    hginterop.write(tables.read(f"{OTSOFT};{X};{Y}"), path := tmp_path / "g.OTGrammar")
    data = hginterop.read(path)
    assert (data.frequencies.tolist(), data.abbreviations, data.grammars) == (COUNTS, ("M", "D"), ())
    assert data.notes[0].startswith("The frequencies are from")
    path.with_suffix(".PairDistribution").rename(other := tmp_path / "other")
    assert hginterop.read(path).notes[0].endswith("g.PairDistribution, which is not there.")
    assert hginterop.read(path, frequencies=other).frequencies.tolist() == COUNTS


def written(table, *settings, kind=PraatGrammar):
    data = tables.read(table)
    grammars = tuple(Grammar(data.constraints, (2, 0.5), Origin(), **own) for own in settings)
    return kind().write(replace(data, grammars=grammars), (), WriteOptions())


BARE = f"{H};x|a||1|;|b|||2"


def test_the_text_that_we_write():
    assert written(BARE, {"strategy": "LinearOT"}).content.decode().splitlines() == [
        *('File type = "ooTextFile"', 'Object class = "OTGrammar 2"', "", '! hginterop {"strategy": "LinearOT"}'),
        *("<LinearOT>", "0 ! leak", "2 constraints", 'constraint [1]: "Max" 2 2 1', 'constraint [2]: "Dep" 0.5 0.5 1'),
        *("", "0 fixed rankings", "", "1 tableaus", 'input [1]: "x" 2'),
        *('   candidate [1]: "a" 1 0', '   candidate [2]: "b" 0 2'),
    ]


@pytest.mark.parametrize(
    ("table", "settings", "said"),
    [
        (BARE, [], ["each ranking is 100"]),
        (BARE, [{"strategy": "LinearOT"}], []),
        (BARE, [{}], ["noise of 1. The strategy is HarmonicGrammar"]),
        (BARE, [{"values": "log weights", "noise": 3}], ["noise of 3. The strategy is ExponentialHG"]),
        (BARE, [{"model": "maxent", "strategy": "MaximumEntropy"}], ["noise of 0."]),
        (BARE, [{"left_out": ("Max",), "options": {"a": "b"}}], ["noise of 1", "left out: Max", "options (a=b)"]),
        (BARE, [{"model": "p"}, {"model": "q", "strategy": "LinearOT"}], ["is LinearOT", "here q"]),
        (
            BARE,
            [{"model": "q", "strategy": "LinearOT"}, {"model": "r", "strategy": "HarmonicGrammar"}],
            ["is Harm", "here r"],
        ),
        (f"{BARE};x|a||1|;|b|||2", [{}], ["noise", "one that comes again is tagged"]),
        (f"{H}|Item;x|a||1||7;|b|||2|7", [{}], ["noise", "other columns: Item"]),
        (HIDDEN, [{}], ["noise"]),
        (HIDDEN.replace("a||", "a|3|"), [{}], ["noise", "on its first parse", "in the .PairDistribution file"]),
        (f"{H};x|a||0.5|;|b|||1/3", [{}], ["noise", "multiplied by 6"]),
    ],
)
def test_what_is_said_of_a_grammar(table, settings, said):
    result = written(table, *settings)
    assert len(result.notes) == len(said)
    assert all(words in note for words, note in zip(said, result.notes, strict=True))
    data = tables.read(table)
    assert set(result.companions) == set(PraatGrammar().companions(Outline(data, len(settings))))
    assert read(result.content).violations.tolist() == data.violations.tolist()


@pytest.mark.parametrize(
    ("marks", "fits"), [("32767|1", True), ("32768|1", False), ("0.5|-16384", False), ("0.5000001|1", False)]
)
def test_the_largest_mark_that_praat_takes(marks, fits):
    if fits:
        assert read(written(f"{H};x|a||{marks};|b||1|").content).violations.max() == 32767
    else:
        with pytest.raises(hginterop.HGInteropError, match="only whole violations up to 32,767"):
            written(f"{H};x|a||{marks};|b||1|")


def test_collections_and_pairs_stand_alone():
    data = tables.read(f"{H};{X};{Y}")
    for kind in (PraatCollection, PraatPairs):
        assert not kind().companions(Outline(data))
    assert read(written(BARE, kind=PraatCollection).content).candidates == ("a", "b")
    assert read(written(f"{H};{X};{Y}", kind=PraatCollection).content).frequencies.tolist() == COUNTS
    with pytest.raises(hginterop.HGInteropError, match="no frequencies to write"):
        written(BARE, kind=PraatPairs)


def test_the_smallest_grammar_and_the_longest_marks():
    assert read('"OTGrammar" 1 "A" 1 1 0 1 "x" 1 "a" 7').violations.tolist() == [[7]]
    assert read(GRAMMAR.replace('"b" 0 2', '"b" 123456 1234567')).violations[1].tolist() == [123456, 1234567]


def test_a_name_that_two_distributions_share_means_the_first():
    assert counted(COLUMNS.replace('""', '"young"'), which="young").frequencies.tolist() == [0, 1, 0, 3]


def test_unknown_pairs_are_listed():
    with pytest.raises(hginterop.HGInteropError, match="no candidate: x → p, x → q, x → r, x → s and 1 more"):
        counted('"PairDistribution" 5 ' + " ".join(f'"x" "{label}" 1' for label in "pqrst"))


@pytest.mark.parametrize(("marks", "scale"), [("1|2", None), ("0.5|1", 2), ("1/3|1", 3)])
@pytest.mark.parametrize(("strategy", "matters"), [(None, True), ("MaximumEntropy", True), ("LinearOT", False)])
def test_scaling_is_refused_where_it_would_change_the_probabilities(marks, scale, strategy, matters):
    table, settings = f"{H};x|a||{marks};|b||1|", {"model": "m", "strategy": strategy}
    if scale and matters:
        with pytest.raises(hginterop.HGInteropError, match=f"Multiply the violations by {scale}"):
            written(table, settings)
    else:
        result = written(table, settings)
        assert (b'"scale"' in result.content, "multiplied" in " ".join(result.notes)) == (bool(scale),) * 2
        assert read(result.content).violations.tolist() == tables.read(table).violations.tolist()


def test_binary_distributions_and_pairs():
    def string(text):
        return struct.pack(">H", len(text)) + text.encode()

    head = b"ooBinaryFile\x0dDistributions" + struct.pack(">ii", 2, 1)
    content = head + string("a") + string("d") + string("") + struct.pack(">dd", 3, 2)
    assert with_frequency_file(tables.read(f"{H};{X};{Y}"), content, "f", None).frequencies.tolist() == [3, 0, 0, 2]
    content = b"ooBinaryFile\x10PairDistribution\0\0\0\1" + string("x") + string("b") + struct.pack(">d", 4)
    data = with_frequency_file(tables.read(BARE), content, "f", None)
    assert (data.frequencies.tolist(), data.notes) == ([0, 4], ())


def test_tableaux_of_odd_sizes_are_written_whole():
    table = f"{H};{X};|e|1|4|4;{Y};|f|1|5|5"
    assert read(written(table, kind=PraatCollection).content).same_tableaux(tables.read(table))
