from tests.support.small_model import SMALL_MODEL, read_small_model

NO_BOUND = "- **No bound on output size.** A small archive may expand without limit"


def ids(folder, text):
    return {claim.text: claim.id for claim in read_small_model(folder, text).passages}


def test_an_id_outlives_rewrapping_a_move_and_a_new_tag(tmp_path):
    before = ids(tmp_path, SMALL_MODEL)
    moved = SMALL_MODEL.replace(NO_BOUND, "- Other").replace(
        "- The demo", NO_BOUND.replace(" may", "\n  may") + " *(maintainer, 2026-01)*.\n- The demo"
    )
    after = ids(tmp_path, moved)
    [text] = [text for text in before if "No bound" in text]
    assert after[text] == before[text]


def test_copies_and_near_copies_have_ids_of_their_own(tmp_path):
    entries = "- Files > 10 MB.\n- Files < 10 MB.\n- Files > 10 MB.\n"
    passages = read_small_model(tmp_path, SMALL_MODEL.replace("- The demo", entries + "- The demo")).passages
    assert len({passage.id for passage in passages}) == len(passages)
