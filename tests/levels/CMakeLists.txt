pileup_tests(levels LINK pileup::import INSIDE tests/physics/props)
