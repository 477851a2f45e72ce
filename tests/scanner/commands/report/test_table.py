"""`scanner report`: the table of findings, with its filters, search and links."""

import re

import pytest
from selenium.webdriver import Keys

from tests.scanner.commands.report.conftest import NOTE, PERSIAN


def test_a_filtered_page_prints_only_what_is_shown_and_names_the_filter(page, many):
    page.visit(many.path)
    page.choose("recipient", "Alder Bank")
    assert page.texts("article:not([hidden])") == []
    page.one("[name=full]").click()
    text = " ".join(page.printed())
    assert "Limited to recipient Alder Bank: 20 of 60 findings." in text
    assert text.count("matches the copy delivered to Alder Bank") == 1
    assert not re.search(f"Soci|Counsel|{many.full[:8]}|[{PERSIAN}]", text)
    page.choose("recipient", "")
    text = " ".join(page.printed())
    assert "Counsel read" in text
    assert all(finding[:8] in text for finding in many.ids.values())
    assert text.count("Read by") == 20
    assert text.count("Chance of coincidence") > 1  # the list's heading is on each of its sheets
    assert len(page.column(1)) == 25


def test_the_table_counts_pages_and_sorts(page, many):
    page.visit(many.path)
    assert page.texts("#holders th") == ["Société Cèdre", PERSIAN, "Alder Bank"]
    assert page.texts("#timeline g text") == ["60"]
    page.one("#next").click()
    page.one("#next").click()
    page.browser.refresh()
    assert (page.one("#count").text, page.one("#next").is_enabled()) == ("51 to 60 of 60", False)
    assert page.column(6)[-1] == "dismissed"
    page.choose("recipient", PERSIAN)
    page.one("[data-column=repo]").click()
    assert page.column(2) == [f"acme/r{n}" for n in range(20)]
    assert (set(page.texts("#table .flag")), set(page.column(5))) == ({"seen after key disclosure"}, {"not stated"})


def test_filter_search_and_sort_outlive_back_and_reload(page, many):
    page.visit(many.path)
    page.choose("recipient", "Société Cèdre")
    page.search("R1 a#1")
    page.one("[name=current]").click()
    for _ in range(2):
        page.one("[data-column=repo]").click()
    address, controls = page.browser.current_url, ["R1 a#1", "Société Cèdre", "", "", "on"]
    page.browser.get("about:blank")
    for come_back in (
        page.browser.back,
        page.browser.refresh,
        lambda: page.visit(many.path, "?" + address.split("?")[1]),
    ):
        come_back()
        assert page.column(2) == [f"acme/r{n}" for n in (*range(19, 9, -1), 1)]
        assert page.run("return [...new FormData(document.forms[0]).values()]") == controls


def test_search_finds_any_file_several_words_and_names_without_accents(page, many):
    page.visit(many.path)
    counts = {"second1.java": 20, "societe": 20, '"Alder Bank"': 20, "cedre confirmed": 1, "counsel licence": 2}
    for text, count in (counts | {"second1 societe": 0}).items():
        page.search(text)
        assert len(page.column(1)) == count, text


@pytest.mark.parametrize("shown", ["full", "brief"])
def test_a_decision_has_its_author_date_and_note_and_is_readable_on_a_phone(page, many, shown):
    finding = getattr(many, shown)
    at = "#brief" if shown == "brief" else f"#finding-{finding}"
    with page.width(390):
        page.visit(many.path, f"#finding-{finding}")
        sentence, note = page.one(f"{at} .decisions p"), page.one(f"{at} blockquote")
        assert re.fullmatch(rf"(Confirmed|Dismissed), by {PERSIAN}, on \d+ \w+ \d+, [\d:]+ UTC", sentence.text)
        assert note.get_property("innerText") == NOTE.replace("\u202e", "\\u202e")
        assert (sentence.rect["height"] < 60, note.rect["width"] > 300) == (True, True)
        assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    assert re.search(r"(Confirmed|Dismissed), by .{0,20} on \d+ \w+ \d+, [\d:]+ UTC Counsel", " ".join(page.printed()))


def test_a_short_id_opens_its_finding_and_back_returns_to_its_row(page, many):
    for finding, at in (many.full, f"finding-{many.full}"), (many.brief, "brief"):
        page.visit(many.path, f"?recipient={PERSIAN}#finding-{finding[:8]}")
        assert page.run("return document.activeElement.id") == at
        assert abs(page.run("return document.activeElement.getBoundingClientRect().top")) < 30
        assert page.one(f"#{at} [data-field=id]").text == finding

        page.visit(many.path, "?search=counsel")
        page.one(f"#table [href='#finding-{finding}']").send_keys(Keys.ENTER)
        page.until(f"document.activeElement.id == '{at}'")
        page.browser.back()
        page.until(f"document.activeElement.matches('#table [href$=\"{finding}\"]')")
        assert len(page.column(1)) == 2
        page.run("dispatchEvent(new PopStateEvent('popstate'))")  # it draws the rows again, and may come last
        assert page.run("return document.activeElement.hash") == f"#finding-{finding}"
    page.browser.forward()
    page.search("societe")
    page.browser.back()
    page.until("document.forms[0].search.value == 'counsel'")
    page.visit(many.path, "#finding-0123456789")
    assert page.one("#count").text == "No finding passes these filters."
