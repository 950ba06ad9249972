"""The command as a whole: the demo, help, and bad usage."""

from command import CommandTest, main


class Usage(CommandTest):
    def test_the_demo_checks_and_trains(self):
        demo = self.json_of("demo")
        self.assertEqual(demo["check"]["verdict"], "pass")
        self.assertAlmostEqual(demo["check"]["cases"][0]["cost"], 2.100950569902465, places=13)
        self.assertEqual(demo["check"]["cases"][-1]["layers"], [400, 25, 10])
        self.assertGreater(demo["train"]["test_accuracy"], 0.9)
        self.assertGreater(demo["train"]["train_accuracy"], demo["logistic_regression"]["train_accuracy"])

    def test_the_check_prints_a_plain_table_in_a_pipe(self):
        result = self.run_command("check", "--hidden", "4,3", "--activation", "tanh")
        for phrase in ("400-4-3-10 network", "delta4", "Theta1 bias", "Verdict: pass"):
            self.assertIn(phrase, result.stdout)
        self.assertNotIn("\033", result.stdout)
        self.assertEqual(result.stderr, "")

    def test_help_and_version(self):
        self.assertRegex(self.run_command("--version").stdout, r"^chalkgrad \d+\.\d+\.\d+\n$")
        self.assertIn("--full", self.run_command("check", "--help").stdout)

    def test_bad_usage_gets_one_message(self):
        self.assert_refused([], "demo")
        self.assert_refused(["dance"], "dance")
        self.assert_refused(["check", "--lambda", "nan"], "--lambda", '"nan"')
        self.assert_refused(["check", "--hidden", "25,,10"], "--hidden")
        self.assert_refused(["check", "--threads", "-1"], "--threads")
        self.assert_refused(["check", "--loss", "hinge"], "cross-entropy, softmax, squared-error")


if __name__ == "__main__":
    main()
