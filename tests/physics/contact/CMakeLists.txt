pileup_tests(contact LINK pileup::hunter pileup::import INSIDE tests/physics/props)
