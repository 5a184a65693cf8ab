pileup_tests(sdk LINK pileup::sdk pileup::transport pileup::wire INSIDE client/sdk/src)
