if(PILEUP_VIEWER)
  pileup_tests(viewer LINK pileup::viewer pileup::import pileup::game INSIDE client/viewer/src)
endif()
