def negative(images):
    return 1 - images
