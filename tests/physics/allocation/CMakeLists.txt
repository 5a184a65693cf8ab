pileup_tests(allocation LINK pileup::physics INSIDE tests/physics/cars tests/physics/props)
