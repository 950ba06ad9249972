subdir('labs')
