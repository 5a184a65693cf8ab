pileup_tests(netcode
  LINK pileup::bots pileup::server pileup::game pileup::import pileup::recording
       pileup::transport pileup::wire
  INSIDE client/sdk/src)
