pileup_tests(hostile
  LINK pileup::hostile_testing pileup::bots pileup::server pileup::import INSIDE client/sdk/src)
