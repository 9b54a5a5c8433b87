"""A project that an earlier release's workbench saved still opens. The expected values are those that it showed."""

import shutil

import pytest
from support import DATA


@pytest.mark.parametrize("stored", sorted(DATA.glob("stored/*/project")), ids=lambda path: path.parent.name)
def test_its_choices_for_a_cohort_its_patients_and_its_drafts_are_read(client, folder, stored):
    shutil.copytree(stored, folder, dirs_exist_ok=True)
    assert "In 73 of 100 pairs" in client.get("/model/model/validate?cohort=simulated_cohort.csv&tab=results")
    assert 'value="Worst case"' in client.get("/model/model/scenarios")
    assert "Made-up predictors of death" in client.get("/model/model/studies/articles")
