// pileup-server: the game server, and the commands that go with it.
#include "pileup/app/daemon.h"

int main(int argc, char** argv) { return pileup::run_daemon(argc, argv); }
