"""A report as GitLab and Jenkins read it."""

from xml.etree import ElementTree

from lab.core.verdict import Verdict
from lab.render import junit


def test_text_in_the_element_times_and_one_class_for_a_name_with_dots():
    cases = [
        junit.Case("runs", Verdict.MATCH, "fine", seconds=1.5),
        junit.Case("heals", Verdict.MISMATCH, "1 stayed", ["<a> & \x1b", "the cure"], 2),
        junit.Case("other", Verdict.UNMEASURED, "no engine"),
    ]
    suite = ElementTree.fromstring(junit.report("web.v2/site.yml", cases))
    assert (suite.get("name"), suite.get("time")) == ("web.v2/site.yml", "3.500")
    assert [case.get("time") for case in suite] == ["1.500", "2.000", "0.000"]
    assert {case.get("classname") for case in suite} == {"web_v2/site_yml"}
    assert suite.findtext("testcase/failure") == "1 stayed\n<a> & \\x1b\nthe cure"
    assert suite.findtext("testcase/error") == "no engine"
