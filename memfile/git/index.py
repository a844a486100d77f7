from memfile.git import commits  # MOVED

read, write = commits.read_index, commits.set_index  # RENAMED
