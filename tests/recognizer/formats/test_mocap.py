import numpy as np
import pytest

from recognizer.errors import InputError
from recognizer.formats import read_clip, read_clips
from recognizer.formats.amc import read_motion
from recognizer.formats.options import ReadOptions
from recognizer.skeleton import Joint

# The BVH and ASF skeletons start in a T-pose facing +z, so their left is +x. In the second frame the left elbow bends.
BVH_ARM_OFFSETS = {
    "Left": [("Shoulder", 20, 50), ("Elbow", 30, 0), ("Wrist", 22, 0)],
    "Right": [("Shoulder", -20, 50), ("Elbow", -30, 0), ("Wrist", -22, 0)],
}
BVH_LEG_LENGTH = 90
LIMB_JOINTS = [
    joint for joint in Joint if joint.name.startswith(("Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle"))
]
AMC_TEXT = ":DEGREES\n1\nroot 0 16 0 0 0 0\nlradius 0\n2\nroot 0 16 0 0 0 0\nlradius 90\n"


def make_bvh_text(frame_count=2, channels="Zrotation Xrotation Yrotation", elbow_angles="0 0 -90", root_angles="0 0 0"):
    def format_chain(joints):
        if not joints:
            return "End Site\n{\nOFFSET 0 0 0\n}\n"
        (name, x, y), *descendants = joints
        return f"JOINT {name}\n{{\nOFFSET {x} {y} 0\nCHANNELS 3 {channels}\n{format_chain(descendants)}}}\n"

    arms = [[(side + name, x, y) for name, x, y in joints] for side, joints in BVH_ARM_OFFSETS.items()]
    legs = [
        [(f"{side}Hip", x, 0), (f"{side}Knee", 0, -45), (f"{side}Ankle", 0, -45)]
        for side, x in (("Left", 10), ("Right", -10))
    ]
    chains = "".join(map(format_chain, [*arms, *legs, [("Head", 0, 60)]]))
    rows = "".join(f"0 90 0 {root_angles} 0 0 0 {angles}{' 0 0 0' * 11}\n" for angles in ("0 0 0", elbow_angles))
    root = f"ROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition {channels}\n{chains}}}"
    return f"HIERARCHY\n{root}\nMOTION\nFrames: {frame_count}\nFrame Time: 0.02\n{rows}"


def make_asf_text():
    chains = [[("lowerback", "0 1 0", 4), ("thorax", "0 1 0", 5), ("lowerneck", "0 1 0", 1), ("head", "0 1 0", 2)]]
    for side, outward in (("l", "1 0 0"), ("r", "-1 0 0")):
        arm = [("clavicle", outward, 3), ("humerus", outward, 5), ("radius", outward, 4), ("hand", outward, 1)]
        leg = [("hipjoint", outward, 2), ("femur", "0 -1 0", 7), ("tibia", "0 -1 0", 7), ("foot", "0 0 1", 2)]
        chains += [[(side + name, direction, length) for name, direction, length in limb] for limb in (arm, leg)]
    bones = "".join(
        f"begin\nname {name}\ndirection {direction}\nlength {length}\n"
        + ("axis 0 0 -90 XYZ\ndof rx\nlimits (-10 170)\nend\n" if name == "lradius" else "axis 0 0 0 XYZ\nend\n")
        for chain in chains
        for name, direction, length in chain
    )
    hierarchy = "".join(f"{chain[index][0]} {chain[index + 1][0]}\n" for chain in chains for index in range(3))
    return (
        "# Größe\n:units\nlength 0.45\nangle deg\n:root\norder TX TY TZ RX RY RZ\naxis XYZ\norientation 0 0 0\n"
        f":bonedata\n{bones}:hierarchy\nbegin\nroot lowerback lhipjoint rhipjoint\n"
        + hierarchy.replace("thorax lowerneck", "thorax lowerneck lclavicle rclavicle")
        + "end\n"
    )


def read_text_as_clip(path, text):
    """Write `text` to `path`, beside a Latin-1 `07.asf`, and read it."""
    path.with_name("07.asf").write_text(make_asf_text(), "latin-1")
    path.write_text(text, "utf-8", newline="")
    return read_clip(path)


def compute_left_forearm(clip):
    return clip.joints[:, 0, Joint.WristLeft] - clip.joints[:, 0, Joint.ElbowLeft]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(make_bvh_text(), id="default"),
        pytest.param("\ufeff" + make_bvh_text().replace("\n", " \r\n") + "\r\n", id="BOM and CRLF"),
        pytest.param(make_bvh_text().replace("\n", "\r"), id="CR"),
        pytest.param(make_bvh_text(frame_count=1), id="one row more than declared"),
        pytest.param(make_bvh_text(root_angles="0 0 70"), id="root yaw"),
        pytest.param(make_bvh_text(root_angles="0 90 0"), id="z up"),
        pytest.param(make_bvh_text(channels="Xrotation Zrotation Yrotation", elbow_angles="90 90 0"), id="intrinsic"),
        pytest.param(make_bvh_text().replace("JOINT ", "JOINT rig:").replace("Elbow", "Fore_Arm"), id="aliases"),
    ],
)
def test_bvh_body_faces_the_sensor_at_adult_size(tmp_path, text):
    clip = read_text_as_clip(tmp_path / "take.bvh", text)
    np.testing.assert_allclose(compute_left_forearm(clip), [[-0.22, 0, 0], [0, 0, -0.22]], atol=1e-5)
    assert clip.time_s.tolist() == [0, 0.02]


@pytest.mark.parametrize("text", [AMC_TEXT, AMC_TEXT.replace("DEGREES", "RADIANS").replace("90", str(np.pi / 2))])
def test_amc_bone_rotates_about_its_local_axes_and_is_scaled_to_meters(tmp_path, text):
    clip, length_m = read_text_as_clip(tmp_path / "07_01.AMC", text), 4 * 0.0254 / 0.45
    np.testing.assert_allclose(compute_left_forearm(clip), [[-length_m, 0, 0], [0, 0, -length_m]], atol=1e-5)
    assert (clip.subject, clip.time_s[1]) == ("07", 1 / 120)


@pytest.mark.parametrize(
    ("name", "text", "pattern"),
    [
        ("a.bvh", "hello", "is not a BVH file"),
        ("a.bvh", make_bvh_text(frame_count=3), "has 2 of 3 frames"),
        ("a.bvh", make_bvh_text()[:-9], r"line \d+ must have 45"),
        ("a.bvh", make_bvh_text(elbow_angles="0 nan 0"), "finite numbers"),
        ("a.bvh", make_bvh_text(elbow_angles="0 0,5 0"), "0,5"),
        ("a.bvh", make_bvh_text().replace("}", "", 1), "HIERARCHY is invalid"),
        ("a.bvh", make_bvh_text(channels="Xrotation Xrotation Wrotation"), "known CHANNELS"),
        ("a.bvh", make_bvh_text().replace("LeftElbow", "Tail"), "no joint for ElbowLeft"),
        ("a.bvh", make_bvh_text().replace("0.02", "0"), "must be in seconds"),
        ("a.amc", ":DEGREES\n", "has no frames"),
        ("a.amc", AMC_TEXT.removesuffix("lradius 90\n"), "lradius is in 1 of 2 frames"),
        ("a.amc", AMC_TEXT.replace("lradius 90", "tail 90"), "line 7 names 'tail'"),
        ("a.amc", AMC_TEXT.replace("lradius 90", "lradius 90 1"), "line 7 must have 1"),
    ],
    ids=lambda value: value[:24],
)
def test_invalid_file_is_rejected_with_its_name_and_cause(tmp_path, name, text, pattern):
    with pytest.raises(InputError, match=f"{name}: .*{pattern}"):
        read_text_as_clip(tmp_path / name, text)


def test_bvh_without_legs_is_read(tmp_path):
    text = make_bvh_text().replace("Knee", "Tail").replace("Ankle", "Tip")
    assert np.isnan(read_text_as_clip(tmp_path / "take.bvh", text).joints[:, 0, Joint.KneeLeft]).all()


def test_rate_option_retimes_an_amc_trial(tmp_path):
    read_text_as_clip(path := tmp_path / "07_01.amc", AMC_TEXT)
    assert read_clip(path, ReadOptions(rate_hz=60)).time_s[1] == pytest.approx(1 / 60)


@pytest.mark.parametrize(
    ("root_pitches_deg", "expected_upright_frames"),
    [
        pytest.param([90, 90, 150, 90], [0, 1, 3], id="z up, bends forwards"),
        pytest.param([90, 90, 30, 90], [0, 1, 3], id="z up, bends backwards"),
        pytest.param([0, 90, 90, 90], [0], id="y up, lies down"),
        pytest.param([90, 0, 0, 0], [0], id="z up, lies down"),
    ],
)
def test_bvh_up_axis_survives_bending_and_lying(tmp_path, root_pitches_deg, expected_upright_frames):
    """The lowest joint stays on the floor along the true up axis, which is that of the first frame."""
    header = make_bvh_text(frame_count=4).partition("Frame Time")[0]
    rows = [make_bvh_text(root_angles=f"0 {pitch} 0").splitlines()[-2].split() for pitch in root_pitches_deg]
    for row, pitch in zip(rows, root_pitches_deg, strict=True):
        height = BVH_LEG_LENGTH * np.cos(np.radians(pitch - root_pitches_deg[0]))
        row[:3] = ["0", "0", str(height)] if root_pitches_deg[0] else ["0", str(height), "0"]
    text = f"{header}Frame Time: 0.02\n" + "\n".join(map(" ".join, rows))
    joints = read_text_as_clip(tmp_path / "take.bvh", text).joints[:, 0]
    trunks = joints[:, Joint.Head] - joints[:, Joint.SpineBase]
    assert np.flatnonzero(trunks[:, 1] > 0.9 * np.linalg.norm(trunks, axis=1)).tolist() == expected_upright_frames


def test_amc_requires_a_matching_name_when_there_are_several_skeletons(tmp_path):
    (tmp_path / "0.asf").write_text(make_asf_text()[:300], "utf-8")
    assert read_text_as_clip(tmp_path / "07_01.amc", AMC_TEXT).subject == "07"
    with pytest.raises(InputError, match=r"Put 08\.asf in the same directory"):
        read_text_as_clip(tmp_path / "08_01.amc", AMC_TEXT)
    with pytest.raises(InputError, match=r"0\.asf: is not a valid ASF skeleton"):
        read_text_as_clip(tmp_path / "0_01.amc", AMC_TEXT)


def test_cmu_sample_matches_the_output_of_an_independent_reader(shared, corpus):
    actual, expected = read_clip(shared / "samples/cmu/13_18.amc"), read_clip(corpus / "cmu-boxing/13_18.npz")
    wrist_distances_m = [
        np.linalg.norm(joints[:, 0, LIMB_JOINTS] - joints[:, 0, [Joint.WristLeft]], axis=2)
        for joints in (actual.joints[::4], expected.joints)
    ]
    np.testing.assert_allclose(*wrist_distances_m, atol=0.005)


def test_published_samples_stand_upright_and_face_the_sensor(shared):
    hdm05_path = next((shared / "samples/hdm05").glob("*.AMC"))
    assert read_motion(hdm05_path).endpoints_m["root"][:, 1].mean() == pytest.approx(0.9, abs=0.2)
    for clip in [*read_clips(shared / "samples/bvh"), read_clip(hdm05_path)]:
        mean_pose = clip.joints[:, 0].mean(axis=0)
        assert 1.1 < mean_pose[Joint.Head, 1] - mean_pose[Joint.AnkleLeft, 1] < 1.8
        assert mean_pose[Joint.ShoulderRight, 0] - mean_pose[Joint.ShoulderLeft, 0] > 0.1
