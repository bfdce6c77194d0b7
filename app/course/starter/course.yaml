# yaml-language-server: $schema=.schemas/course.schema.json
title: My course
summary: A sentence or two for the home page.

# Every lesson in this folder is served, in the order of the file names.
# To choose the order, or to mix in lessons from the bundled course, list them:
#
# lessons:
#   - bundled/factor-graphs
#   - first-lesson
