if(PILEUP_VIEWER)
  pileup_tests(viewer LINK pileup::viewer pileup::import INSIDE client/viewer/src)
endif()
