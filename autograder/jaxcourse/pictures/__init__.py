"""What a movable picture is made of, and how it is shown in a notebook and on the site."""
