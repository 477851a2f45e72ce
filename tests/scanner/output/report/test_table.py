import pytest

from scanner.output.report.table import permalink


@pytest.mark.parametrize(
    ("path", "lines", "ending"),
    [
        ("my dir/A#1.java", (1, 9), "my%20dir/A%231.java#L1-L9"),
        ("lib/sdk.jar!/com/A.java", (1, 9), "lib/sdk.jar"),
        ("A.class", None, "A.class"),
    ],
)
def test_a_link_leads_to_a_file_that_the_host_has(path, lines, ending):
    assert permalink("https://example.com/a/b", "c1", path, lines) == f"https://example.com/a/b/blob/c1/{ending}"
    assert permalink("javascript:alert(1)", "c1", path, lines) == permalink("https://a", None, path, lines) == ""


@pytest.mark.parametrize("gist", ["https://gist.example.com/1f", "https://example.com/gist/1f"])
def test_a_gists_link_is_a_place_on_its_revisions_page(gist):
    assert permalink(gist, "c1", "My_Note 2.java", (3, 9)) == f"{gist}/c1#file-my_note-2-java-L3-L9"
    assert permalink(gist, "c1", "a.zip!/A.java", (3, 9)) == f"{gist}/c1#file-a-zip"
