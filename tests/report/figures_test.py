"""The SVG figures, read back with an XML parser."""

import base64
import math
import re
import shutil
import struct
import unittest
import zlib
from xml.etree import ElementTree

from command import main
from examples import MAKE_EXAMPLES, MARKUP, folder_of

BLUE, ORANGE = "#0072b2", "#d55e00"


def points_of(path):
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", path.get("d"))]
    return list(zip(numbers[::2], numbers[1::2]))


@unittest.skipUnless(shutil.which("dot"), "Graphviz is not installed")
class Figures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = folder_of(MAKE_EXAMPLES, "figures")

    def find(self, name, path):
        return ElementTree.parse(self.folder / name).findall(".//{*}" + path)

    def texts(self, name):
        return ["".join(text.itertext()) for text in self.find(name, "text")]

    def lines(self, name):
        return [points_of(path) for path in self.find(name, f"svg/{{*}}path[@stroke='{BLUE}']")]

    def test_users_text_stays_text(self):
        for name, times in (("log", 4), ("boundary", 1), ("by_rows", 1), ("confusion", 2), ("graph", 1)):
            with self.subTest(name):
                self.assertEqual(sum(MARKUP in text for text in self.texts(f"{name}.svg")), times)

    def test_a_logarithmic_axis_gives_each_decade_the_same_length_and_its_labels_stand_at_their_values(self):
        [[(_, one), (_, ten), (_, thousand)]] = self.lines("log.svg")
        self.assertGreater(one, ten)
        self.assertAlmostEqual(ten - thousand, 2 * (one - ten), delta=0.3)
        labels = {text.text: float(text.get("y")) for text in self.find("log.svg", "text")}
        self.assertAlmostEqual(labels["10³"], thousand, delta=6)
        self.assertAlmostEqual(labels["10¹"], ten, delta=6)

    def test_nan_leaves_a_gap_and_is_counted(self):
        self.assertEqual([len(line) for line in self.lines("new/folder/gap.svg")], [2, 2])
        self.assertIn("1 point left out: not finite", self.texts("new/folder/gap.svg"))

    def test_a_constant_is_a_level_line_across_the_middle(self):
        [line] = self.lines("flat.svg")
        [area] = self.find("flat.svg", "svg")
        self.assertEqual([y for _, y in line], [float(area.get("height")) / 2] * 3)

    def test_the_boundary_of_a_disc_is_its_circle(self):
        [outside] = self.find("boundary.svg", f"svg/{{*}}path[@fill='{BLUE}']")[1:]
        (left, bottom), (right, top) = (map(float, at) for at in re.findall(r"M([\d.]+) ([\d.]+)", outside.get("d")))
        circle = points_of(self.find("boundary.svg", f"svg/{{*}}path[@fill='{ORANGE}']")[0])
        self.assertGreater(len(circle), 100)
        for x, y in circle:
            radius = math.hypot(4 * (x - left) / (right - left) - 2, 4 * (y - bottom) / (top - bottom) - 2)
            self.assertAlmostEqual(radius, 1, delta=0.005)

    def test_images_stand_upright_in_either_pixel_order(self):
        for name in ("by_rows.svg", "by_columns.svg"):
            [image] = self.find(name, "image")
            png = base64.b64decode(image.get("{http://www.w3.org/1999/xlink}href").split(",")[1])
            [width] = struct.unpack(">I", png[16:20])
            palette = png[png.index(b"PLTE") + 4 :]
            lines = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :])
            greys = [[palette[3 * lines[y * (width + 1) + 1 + x]] for x in range(2)] for y in range(3)]
            self.assertEqual(greys, [[255, 0], [255, 0], [255, 255]], name)

    def test_the_confusion_matrix_has_true_classes_in_rows(self):
        at = {text.text: (float(text.get("x")), float(text.get("y"))) for text in self.find("confusion.svg", "text")}
        self.assertEqual(at["7"], (at["42"][0], at["51"][1]))
        self.assertLess(at["true class"][0], at["51"][0])
        self.assertGreater(at["predicted class"][1], at["42"][1])

    def test_a_graph_has_a_box_for_each_node_and_an_arrow_for_each_operand(self):
        self.assertEqual(len(self.find("graph.svg", "g[@class='node']")), 6)
        self.assertEqual(len(self.find("graph.svg", "g[@class='edge']")), 6)


if __name__ == "__main__":
    main()
