"""What the page's script does: undo, a restart, a change made elsewhere, and a refusal."""

from browsing import press, settled
from playwright.sync_api import expect

WOMANS_AGE = "age, the paper's woman"


def on_scenarios(page):
    press(page, "Framingham")
    return press(page, "Scenarios", "link")


def womans_risk(page):
    return page.locator("output").first


def type_age(page, age):
    page.get_by_label(WOMANS_AGE).fill(age)
    page.keyboard.press("Tab")
    return settled(page)


def test_a_change_by_keyboard_is_undone_and_outlives_a_restart(workbench, folder, serve):
    page, people = on_scenarios(workbench), folder / "scenarios" / "people.csv"
    before = people.read_bytes()
    expect(womans_risk(type_age(page, "70"))).not_to_have_text("10.5%")
    expect(page.get_by_label("age, the paper's man")).to_be_focused()
    page.keyboard.press("Control+z")
    expect(womans_risk(page)).to_have_text("10.5%")  # D'Agostino et al. 2008, appendix
    assert people.read_bytes() == before

    expect(type_age(page, "old").get_by_role("dialog")).to_contain_text('"old"')
    expect(press(page, "Close").get_by_label(WOMANS_AGE)).to_have_value("61")

    at_seventy = womans_risk(type_age(page, "70")).inner_text()
    page.goto(f"{serve()}model/model/scenarios")
    expect(womans_risk(page)).to_have_text(at_seventy)


def test_an_outside_edit_appears_by_itself_and_is_never_overwritten(workbench, folder):
    page, people = on_scenarios(workbench), folder / "scenarios" / "people.csv"
    page.get_by_label("Name of another set").fill("half typed")
    people.write_text(people.read_text().replace("Female,61", "Female,62"))
    expect(page.get_by_label(WOMANS_AGE)).to_have_value("62")
    expect(page.get_by_label("Name of another set")).to_have_value("half typed")

    # A tab that has not yet heard of the next edit.
    seen = settled(page).locator("#page").get_attribute("data-revision")
    page.route("**/revision", lambda route: route.fulfill(body=seen))
    people.write_text(elsewhere := people.read_text().replace("Female,62", "Female,63"))
    expect(type_age(page, "40").get_by_role("dialog")).to_contain_text("changed elsewhere")
    assert people.read_text() == elsewhere
    page.unroute_all(behavior="ignoreErrors")
