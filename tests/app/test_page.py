"""The main flows, in a real browser."""

import shlex
import shutil

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

import hginterop
from tests.support import SCHWA, run
from tests.workbook.solver import ours, solver_workbook


def paste(page, text):
    page.fill("#cells", text)
    page.click("#use-cells")


def downloaded(page, button, folder):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path := folder / "downloads" / download.value.suggested_filename)
    return path


@pytest.mark.parametrize("button", ["#score", "#fit"])
def test_three_actions_give_the_command_lines_workbook(page, tmp_path, monkeypatch, button):
    page.set_input_files("#file", solver_workbook(tmp_path / "my data.xlsx"))
    page.click(button)
    path = downloaded(page, "#download", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert run(*shlex.split(page.inner_text("#command"))[1:]).status == 0
    assert len(ours(path)) >= 5
    assert ours(path) == ours(tmp_path / path.name)


def test_a_weight_or_the_noise_changes_the_probabilities_at_once(page):
    page.click("text=Three candidates")
    for name, weight in (("C1", "15"), ("C2", "8"), ("C3", "8,0")):
        page.get_by_label(name, exact=True).fill(weight)
    expect(page.locator("#view")).to_contain_text("0.598651")
    page.fill("#noise", "1000000000")
    expect(page.locator("#view")).to_contain_text("0.333333")


def test_rough_figures_sharpen(page, tmp_path):
    data = hginterop.read([np.random.default_rng(0).poisson(0.6, (24, 10))])
    hginterop.write(data, path := tmp_path / "a.txt")
    page.set_input_files("#file", path)
    page.click("#score")
    expected = hginterop.score(data, "nhg", [1] * 10).probabilities.max()
    expect(page.locator("#view")).to_contain_text(f"{expected:.3f}", timeout=30_000)


def test_by_keyboard_from_an_example_to_an_explanation(page):
    page.get_by_role("button", name="French schwa").press("Enter")
    expect(page.locator("#fit")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#view")).to_contain_text("The data favour MaxEnt")
    page.locator("#tab-diagnostics").press("Enter")
    expect(page.locator("#view")).to_contain_text("Logit uniformity")
    page.locator("#tab-charts").press("Enter")
    expect(page.locator("#view svg")).to_have_count(2)
    page.locator("#tab-tableaux").press("Enter")
    page.locator("table.tableaux button").first.press("Enter")
    expect(page.locator("#explained")).to_contain_text("σ_d")


def test_an_ambiguity_is_a_choice_and_an_error_points_at_its_cell(page):
    paste(page, "\t\tFoo\tA\tB\nx\ta\t1\t2\t\n\tb\t0\toops\t1\n\tc\t0\t1\t1")
    page.click("text=Column C holds the frequencies >> nth=-1")
    expect(page.locator(".culprit")).to_have_text("oops")


def test_labels_and_file_names_stay_text(page, tmp_path):
    label = "<img src=x onerror=alert(1)>"
    (path := tmp_path / "<b>ʃ;.txt").write_text(f"\t\t\t{label}\tB\n{label}\ta\t3\t1\t\n\t{label}\t1\t\t1", "utf-8")
    page.set_input_files("#file", path)
    page.click("#fit")
    expect(page.locator("#view")).to_contain_text(label)
    assert page.locator("img, #file-name b").count() == 0
    assert "ʃ" in downloaded(page, "#download-report", tmp_path).name


def test_two_tabs_keep_apart(page, address):
    page.click("text=French schwa")
    other = page.context.new_page()
    other.goto(address)
    other.click("text=Three candidates")
    expect(other.locator("#summary")).to_contain_text("1 tableau")
    page.click("#score")
    expect(page.locator("#view tbody")).to_have_count(8)


def test_long_work_on_a_large_file_shows_progress_and_can_be_cancelled(page, tmp_path):
    marks = np.random.default_rng(0).poisson(0.6, (1000, 40, 12))
    hginterop.write(hginterop.read(list(marks)), path := tmp_path / "large.txt")
    page.set_input_files("#file", path)
    page.fill("#find", "input777")
    page.press("#find", "Enter")
    expect(page.locator("#view")).to_contain_text("input777")
    page.click("#score")
    page.click("#cancel")
    expect(page.locator("#problem")).to_contain_text("Cancelled")
    page.uncheck("#models input[value=nhg]")
    page.click("#score")
    expect(page.locator("#view")).to_contain_text("Normal MaxEnt", timeout=20_000)


def test_a_plugins_command_has_a_tab_with_its_fields(page, tmp_path):
    page.click("text=Three candidates")
    page.get_by_role("tab", name="Tally").click()
    counts = page.locator("#view td.number")
    expect(counts).to_have_text(["1", "2", "1"])
    page.get_by_label("At least").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_have_text("“At least” must be 1 or more")
    expect(page.locator("#download")).to_be_disabled()
    page.get_by_label("At least").fill("2")
    page.keyboard.press("Enter")
    expect(counts).to_have_text(["0", "1", "0"])
    assert shlex.split(page.inner_text("#command")) == ["hginterop", "tally", "three-candidates.txt", "--at-least", "2"]
    sheet = openpyxl.load_workbook(downloaded(page, "#download", tmp_path))["Tally"]
    assert ("C2", 1) in [row[:2] for row in sheet.values]


def test_simulating_from_a_fit_gives_what_its_command_does(page, tmp_path, monkeypatch):
    page.click("text=French schwa")
    expect(page.locator("#summary")).to_contain_text("8 tableaux")
    for model in ("nhg", "normal-maxent"):
        page.uncheck(f"#models input[value={model}]")
    page.click("#fit")
    expect(page.locator("#weights-title")).to_have_text("Fitted weights")
    page.get_by_role("tab", name="Simulate").click()
    page.get_by_label("Observations to draw").fill("1000000")
    page.keyboard.press("Enter")
    expect(page.locator("#command")).to_contain_text("--sample-size 1000000")
    drawn = hginterop.read(path := downloaded(page, "#download-other", tmp_path))
    assert drawn.observed == pytest.approx(hginterop.fit(hginterop.read(SCHWA), "maxent").probabilities, abs=0.003)
    monkeypatch.chdir(tmp_path)
    shutil.copy(SCHWA, tmp_path)
    assert run(*shlex.split(page.inner_text("#command"))[1:]).status == 0
    assert (tmp_path / path.name).read_bytes() == path.read_bytes()
