import unicodedata

import pytest


def test_text_is_not_taken_for_missing(read):
    table = read("region,severity,size\nNA,None,NA\nEU,Mild,2\nNA,None,3\n")
    assert table.frame.rows() == [("NA", "None", None), ("EU", "Mild", 2), ("NA", "None", 3)]
    found = {finding.code: finding.columns for finding in table.findings}
    assert found == {"missing_markers": ("size",), "marker_kept": ("region",)}


@pytest.mark.parametrize("labels", [["male", "female"], ["YES", "NO"], ["M", "F"], ["MALE", "FEMALE"]])
@pytest.mark.parametrize("marker", ["NA", "N/A", "?", "null", "#N/A", "-", " "])
def test_markers_among_labels_are_missing(column, labels, marker):
    assert column([*labels, marker])[0] == [*labels, None]


@pytest.mark.parametrize(
    "cells", [["+", "-"], ["Na", "K"], ["Nan", "Bob"], ["yes", "no", "unknown"], ["None"], ["T", "F", "N"]]
)
def test_real_labels_are_kept(column, cells):
    assert column(cells * 2)[0] == cells * 2


def test_markers_among_identifiers_are_missing(column):
    values, found, _ = column([f"id{at}" for at in range(1500)] + ["#DIV/0!", "NA"])
    assert (values[-3:], found.type) == (["id1499", None, None], "text")


def test_a_boolean_takes_its_commonest_spellings(column):
    values, found, codes = column(["Yes", "Yes", "yes", "Y", "TRUE", "1", "No", "No", "no ", "0"])
    assert values == ["Yes"] * 6 + ["No"] * 4
    assert (found.type, found.labels, codes) == ("boolean", ("No", "Yes"), {"spellings_merged"})


def test_none_beside_true_and_false_is_missing(column):
    values, known, _ = column(["True", "None", "False"])
    assert (values, column(["None"], known)[0]) == (["True", None, "False"], [None])


def test_a_few_words_among_zeros_and_ones_are_not_lost(column):
    assert column(["0", "1"] * 30 + ["yes"])[0][-1] == "1"


def test_spellings_of_a_category_are_merged(column):
    values, _, codes = column(["New York", "New York", "new york", "NEW  YORK", "New York.", "Boston"])
    assert (values, codes) == (["New York"] * 5 + ["Boston"], {"spellings_merged"})


def test_curly_punctuation_is_the_same_label(column):
    assert column(["car - side", "car - side", "car – side"])[0] == ["car - side"] * 3


def test_short_labels_keep_their_case_with_a_warning(column):
    values, _, codes = column(["AA", "Aa", "aa"])
    assert (values, codes) == (["AA", "Aa", "aa"], {"labels_alike"})


def test_decomposed_unicode_is_composed(read):
    table = read(unicodedata.normalize("NFD", "도시,n\n서울,1\nKöln,2\n") + "서울,3\n")
    assert (table.frame["도시"].to_list(), table.findings) == (["서울", "Köln", "서울"], ())


def test_mostly_distinct_words_are_text(column):
    assert column([f"word {at}" for at in range(30)])[1].type == "text"
    assert column([f"word {at}" for at in range(30)] * 3)[1].type == "category"


def test_an_empty_column_is_kept(column):
    assert column(["", " ", "NA"])[0] == [None] * 3
