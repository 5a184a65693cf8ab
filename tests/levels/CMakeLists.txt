pileup_tests(levels LINK pileup::import pileup::game INSIDE tests/physics/props)
