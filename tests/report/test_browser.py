"""The page in a real browser."""

from itertools import pairwise

import pytest

import heldout
from tests.report.results import DOTTED, KOREAN, MAKERS, MARKUP, PRICED, QUOTED, predictions, result

OUTCOMES = ("tp", "fp", "fn", "tn")
PHONE = {"width": 375, "height": 700}
DATA_MARKS = """figure => [...figure.querySelectorAll('.role-mark > *')].filter(mark => {
    const box = mark.getBBox();
    return box.width + box.height > 0 && !mark.outerHTML.includes('NaN');
}).length"""
CONTRAST = """node => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(v => v / 255)
            .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    let behind = node;
    while (getComputedStyle(behind).backgroundColor === 'rgba(0, 0, 0, 0)') behind = behind.parentElement;
    const style = getComputedStyle(node);
    const text = light(node instanceof SVGElement ? style.fill : style.color);
    const ratio = text / light(getComputedStyle(behind).backgroundColor);
    return Math.max(ratio, 1 / ratio);
}"""


def shown(page, key):
    return page.locator(f"[data-explorer=explorer] [data-show={key}]").text_content()


def counts(page):
    return {key: int(shown(page, key).replace(",", "")) for key in OUTCOMES}


def chart_text(page, name):
    return page.locator(f"[data-chart={name}] svg text").all_text_contents()


@pytest.mark.parametrize("name", MAKERS)
def test_every_chart_draws_with_no_request_and_no_error(visit, name):
    seen = visit(name)
    marks = seen.page.eval_on_selector_all(
        "figure", f"figures => Object.fromEntries(figures.map(each => [each.dataset.chart, ({DATA_MARKS})(each)]))"
    )
    assert marks.keys() == result(name).charts.keys()
    assert [chart for chart, count in marks.items() if not count] == []
    assert (seen.requests, seen.errors) == ([], [])


def test_the_first_screen_answers_the_question(visit):
    page, content = visit("binary").page, result("binary").to_dict()
    estimate, text = content["test"]["metrics"]["roc_auc"], page.locator("#verdict").inner_text()
    for value in (estimate["value"], estimate["low"], estimate["high"], content["threshold"]["value"], 0.5):
        assert f"{value:.3f}" in text
    for selector in ("h1", ".gauge", ".concerns h2"):
        box = page.locator(selector).bounding_box()
        assert box["y"] + box["height"] + page.evaluate("scrollY") < 800
    assert page.locator("figure").count() >= 12


def test_users_text_appears_exactly_and_is_never_markup(visit):
    page = visit("binary").page
    assert {DOTTED, MARKUP, PRICED, QUOTED, "나이"} <= set(chart_text(page, "association"))
    assert {DOTTED, MARKUP, QUOTED} <= set(chart_text(page, "histograms"))
    assert {MARKUP, "유지"} <= set(chart_text(page, "confusion"))
    assert {PRICED, "constructor", "__proto__"} <= set(chart_text(page, "slices_1"))
    assert {DOTTED, MARKUP, PRICED, QUOTED} <= set(page.locator("#data tbody th").all_text_contents())
    assert {PRICED, "constructor", "__proto__"} <= set(chart_text(page, "categories"))
    assert KOREAN in page.title()
    page.locator("[data-chart=confusion] .mark-rect path").first.hover(force=True)
    assert MARKUP in page.locator("#vg-tooltip-element").inner_text()
    assert page.locator("script").count() == 3
    assert "x" not in page.locator("b").all_text_contents()


@pytest.mark.parametrize("place", [0, 0.2, 0.45, 0.8, 1])
def test_the_option_that_the_explorer_shows_gives_its_counts_and_profit(visit, place):
    page = visit("score").page
    slider = page.locator("[data-explorer=explorer] input[type=range]")
    slider.fill(str(round(place * int(slider.get_attribute("max")))))
    page.locator("[data-explorer=explorer] [name=fn]").fill("-7.5")
    _, threshold, _, profit = shown(page, "option").split()
    assert profit == "tp=4,fp=-1,fn=-7.5,tn=0"
    model = heldout.score(predictions(), truth="y", score="good", threshold=threshold, profit=profit).to_dict()[
        "models"
    ][0]
    assert counts(page) == model["confusion"]
    assert float(shown(page, "profit")) == pytest.approx(model["metrics"]["profit"]["value"], rel=1e-3)
    assert shown(page, "recall") == f"{model['metrics']['recall']['value']:.1%}"


def test_the_profit_curve_and_its_cursor_follow_the_controls(visit):
    page = visit("score").page
    for control, values, mark in (
        ("[name=tp]", ("40", "4"), ".mark-line"),
        ("[type=range]", ("3", "30"), ".mark-rule"),
    ):
        drawn = page.locator(f"[data-chart=profit] {mark}.role-mark")
        for value in values:
            before = drawn.inner_html()
            page.locator(f"[data-explorer=explorer] {control}").fill(value)
            page.wait_for_function("([node, old]) => node.innerHTML !== old", arg=[drawn.element_handle(), before])
        assert drawn.inner_html() != before


def test_in_a_run_the_explorer_holds_validation_rows_only(visit):
    page, content = visit("binary").page, result("binary").to_dict()
    repeats = content["design"]["repeats"]
    page.get_by_role("button", name=content["threshold"]["title"]).click()
    assert sum(counts(page).values()) == content["rows"]["train"]
    assert shown(page, "option") == "--threshold youden"
    assert repeats > 1 or counts(page) == content["threshold"]["confusion"]


def test_one_button_is_lit_where_two_rules_agree(visit):
    explorer = visit("score").page.locator("[data-explorer=explorer]")
    for key, value in {"tp": "4", "fp": "-1", "fn": "-2", "tn": "0"}.items():
        explorer.locator(f"[name={key}]").fill(value)
    for title in ("Most profit at these payoffs", "Highest profit"):
        explorer.get_by_role("button", name=title).click()
        assert explorer.locator(".presets [aria-pressed=true]").all_inner_texts() == [title]


def test_the_keyboard_reaches_sections_the_slider_and_a_charts_numbers(visit):
    page = visit("binary").page
    page.get_by_role("link", name="Threshold").press("Enter")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.type") == "range"
    page.keyboard.press("Home")
    assert counts(page)["fn"] == counts(page)["tn"] == 0
    page.keyboard.press("End")
    assert counts(page)["tp"] == counts(page)["fp"] == 0
    assert shown(page, "precision") == "Undefined"
    figure = page.locator("[data-chart=confusion]")
    figure.get_by_role("button", name="Numbers").press("Enter")
    assert figure.locator("tbody tr").count() == 4
    assert page.locator(".plot:not([role=img][aria-label])").count() == 0


@pytest.mark.parametrize(("kind", "start"), [("PNG", b"\x89PNG"), ("SVG", b"<svg")])
def test_a_chart_downloads(visit, kind, start):
    page = visit("binary").page
    with page.expect_download() as download:
        page.locator("[data-chart=roc]").get_by_role("button", name=kind).click()
    assert download.value.suggested_filename == f"roc.{kind.lower()}"
    assert download.value.path().read_bytes().startswith(start)


@pytest.mark.parametrize("name", ["binary", "many_classes", "drift"])
def test_at_phone_width_nothing_overflows_and_charts_are_redrawn_not_shrunk(visit, name):
    seen = visit(name, **PHONE, color_scheme="dark")
    assert seen.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    scales = seen.page.eval_on_selector_all(
        ".plot svg", "all => all.map(svg => svg.clientWidth / svg.getAttribute('width'))"
    )
    assert min(scales) > 0.85
    assert seen.errors == []


@pytest.mark.parametrize("options", [{}, {**PHONE, "color_scheme": "dark"}], ids=["light", "dark"])
def test_all_text_has_enough_contrast(visit, options):
    page = visit("binary", **options).page
    texts = "h1, h2, h3, p, a, th, td, small, figcaption, button, .badge, .plot text"
    assert page.eval_on_selector_all(texts, f"nodes => Math.min(...nodes.map({CONTRAST}))") >= 4.5
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 60")
    assert dark == bool(options)


def test_print_is_light_and_holds_what_the_screen_folds_away(visit):
    page = visit("binary", color_scheme="dark").page
    assert page.locator("tbody tr:visible").count() < page.locator("tbody tr").count()
    assert page.pdf().startswith(b"%PDF")
    page.emulate_media(media="print")
    assert page.locator("tbody tr:visible").count() == page.locator("tbody tr").count()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.locator("nav:visible, button:visible").count() == 0


def test_five_hundred_columns_stay_short_and_can_be_searched(visit):
    page = visit("wide").page
    assert page.evaluate("document.body.scrollHeight") < 5000
    card = page.locator(".card", has=page.get_by_role("heading", name="Column summaries", exact=True, level=3))
    card.get_by_role("searchbox").fill("number 499 ")
    assert card.locator("tbody th:visible").all_text_contents() == ["measurement number 499 of the long series"]


def test_fifty_classes_are_all_named_and_their_labels_do_not_collide(visit):
    labels = (
        visit("many_classes")
        .page.locator("[data-chart=confusion] .role-axis-label")
        .last.locator("text", has_text="kind")
    )
    boxes = sorted(
        labels.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())"), key=lambda box: box["y"]
    )
    assert len(boxes) == 50
    assert all(above["bottom"] <= below["top"] + 1 for above, below in pairwise(boxes))


def test_a_notebook_shows_the_page_offline_and_apart_from_its_own(browser):
    page, requests, errors = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.set_content(f"<h1>Notebook</h1>{result('many_classes')._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.locator("body[data-drawn]").wait_for()
    frame.get_by_role("link", name="Methods").click()
    assert frame.locator("figure svg").count() == len(result("many_classes").charts)
    assert page.evaluate("[typeof vegaEmbed, document.styleSheets.length]") == ["undefined", 0]
    assert (requests, errors) == ([], [])
