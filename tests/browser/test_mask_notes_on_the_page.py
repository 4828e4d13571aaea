from tests.support.servers import ROOT


def test_the_page_says_what_was_left_out_and_inferred(visit):
    page = visit("calibration")
    files = [ROOT / "tests/reference/mask-files" / name for name in ("workspace.mat", "stack-last.npy")]
    page.set_input_files("input[type=file]", files)
    line = page.get_by_text("21 of 12 × 16, from workspace.mat, stack-last.npy").first
    line.wait_for()
    assert "left out 'snr'" in line.inner_text() and "along its last axis" in line.inner_text()
