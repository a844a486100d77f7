from memfile.system import disk  # MOVED

REMEDY, target_of = disk.LINK_REMEDY, disk.link_stub_target  # RENAMED
