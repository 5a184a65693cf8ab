pileup_tests(autopilot LINK pileup::physics)
