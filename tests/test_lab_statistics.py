import unittest
from random import Random

from challenge.lab.comparing.statistics import paired_statistics, t_critical

# Student's sleep data (Cushny and Peebles), for which R's t.test(paired = TRUE) gives 0.7001142 to 2.4598858.
SLEEP_A = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
SLEEP_B = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]


class StatisticsTest(unittest.TestCase):
    def test_critical_values_are_the_tables(self):
        table = {1: 12.706205, 2: 4.302653, 3: 3.182446, 5: 2.570582, 10: 2.228139, 29: 2.045230, 1000: 1.962339}
        for freedom, value in table.items():
            self.assertAlmostEqual(t_critical(freedom), value, places=5)

    def test_the_sleep_data(self):
        result = paired_statistics(SLEEP_A, SLEEP_B)
        self.assertEqual((result["mean_difference"], result["interval_95"]), (1.58, [0.700114, 2.459886]))
        self.assertEqual([result[key] for key in ("wins", "ties", "losses", "verdict")], [9, 1, 0, "better"])

    def test_swapping_the_sides_mirrors_the_result(self):
        result = paired_statistics(SLEEP_B, SLEEP_A)
        self.assertEqual((result["interval_95"], result["verdict"]), ([-2.459886, -0.700114], "worse"))

    def test_the_gain_is_a_ratio_of_sums(self):
        # 60 over 600. The residuals 10, -20, 10 have a standard error of 10, which is 5 % of the mean baseline.
        result = paired_statistics([120, 200, 340], [100, 200, 300])
        self.assertEqual((result["gain_percent"], result["verdict"]), (10, "not distinguishable"))
        self.assertAlmostEqual(result["gain_interval_95"][1], 10 + 5 * 4.302653, places=4)

    def test_a_gain_over_a_negative_total_is_positive_and_over_zero_undefined(self):
        self.assertEqual(paired_statistics([-50, -150], [-100, -300])["gain_interval_95"], [50, 50])
        self.assertIsNone(paired_statistics([1, 2], [5, -5])["gain_percent"])

    def test_one_seed_gives_no_interval_and_no_verdict(self):
        result = paired_statistics([200], [100])
        self.assertEqual((result["interval_95"], result["verdict"]), (None, "not distinguishable"))

    def test_both_intervals_hold_the_truth_about_95_times_in_100(self):
        rng, held = Random(1), {"interval_95": 0, "gain_interval_95": 0}
        for _ in range(1000):
            baselines = [rng.gauss(1000, 150) for _ in range(8)]
            result = paired_statistics([each + rng.gauss(100, 40) for each in baselines], baselines)
            for key, truth in (("interval_95", 100), ("gain_interval_95", 10)):
                held[key] += result[key][0] <= truth <= result[key][1]
        for count in held.values():
            self.assertAlmostEqual(count, 950, delta=20)
