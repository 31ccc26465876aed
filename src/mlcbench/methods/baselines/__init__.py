"""Strong baselines that reviewers ask for: two boosters through their own libraries, and MPVAE."""
