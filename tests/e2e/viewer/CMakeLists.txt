if(PILEUP_VIEWER)
  pileup_tests(viewer_e2e LINK pileup::viewer pileup::bots INSIDE client/viewer/src
    RUNS pileup-client pileup-server)
endif()
