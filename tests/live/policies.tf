# Every document waits for the role `anchor`, so a new default tag defers them all.

variable "tags" { default = {} }
variable "key_action" { default = "kms:Decrypt" }

data "aws_iam_policy_document" "anchor" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "anchor" {
  name               = "anchor"
  assume_role_policy = data.aws_iam_policy_document.anchor.json
}

data "aws_iam_policy_document" "edited" {
  statement {
    sid       = "Keys"
    actions   = [var.key_action]
    resources = ["arn:aws:kms:eu-west-1:123456789012:key/orders"]
  }
  statement {
    actions   = ["iam:PassRole", "iam:GetRole"]
    resources = [aws_iam_role.anchor.arn]
  }
}

resource "aws_iam_policy" "edited" {
  name   = "edited"
  policy = data.aws_iam_policy_document.edited.json
}

data "aws_iam_policy_document" "home" {
  policy_id  = "home"
  depends_on = [aws_iam_role.anchor]
  statement {
    actions   = ["s3:ListBucket"]
    resources = ["arn:aws:s3:::homes"]
    condition {
      test     = "StringLike"
      variable = "s3:prefix"
      values   = ["", "home/", "home/&{aws:username}/"]
    }
    condition {
      test     = "StringLike"
      variable = "s3:prefix"
      values   = ["shared/"]
    }
    condition {
      test     = "StringEquals"
      variable = "s3:delimiter"
      values   = [""]
    }
    condition {
      test     = "Bool"
      variable = "aws:SecureTransport"
      values   = [true]
    }
  }
  statement {
    effect        = "Deny"
    not_actions   = ["s3:GetObject", "s3:PutObject", "s3:ListBucket"]
    not_resources = ["arn:aws:s3:::homes/home/&{aws:username}", "arn:aws:s3:::homes/home/&{aws:username}/*"]
  }
}

resource "aws_iam_policy" "home" {
  name   = "home"
  policy = data.aws_iam_policy_document.home.json
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole", "sts:TagSession"]
    principals {
      type        = "AWS"
      identifiers = [aws_iam_role.anchor.arn]
    }
    principals {
      type        = "AWS"
      identifiers = ["arn:aws:iam::123456789012:role/a", "arn:aws:iam::123456789012:role/b"]
    }
    principals {
      type        = "Service"
      identifiers = ["lambda.amazonaws.com"]
    }
  }
  statement {
    effect  = "Deny"
    actions = ["sts:TagSession"]
    principals {
      type        = "*"
      identifiers = ["*"]
    }
  }
  statement {
    effect  = "Deny"
    actions = ["sts:SetSourceIdentity"]
    principals {
      type        = "AWS"
      identifiers = ["*"]
    }
  }
}

resource "aws_iam_role" "trust" {
  name               = "trust"
  assume_role_policy = data.aws_iam_policy_document.trust.json
}

data "aws_iam_policy_document" "merged" {
  source_policy_documents = [jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Sid = "Kept", Effect = "Allow", Action = ["sqs:SendMessage"], Resource = "*" },
      { Sid = "Own", Effect = "Allow", Action = "sns:*", Resource = "*" },
      { Effect = "Allow", Action = "logs:PutLogEvents", Resource = "*" },
    ]
  })]
  override_policy_documents = [jsonencode({
    Statement = [
      { Sid = "Overridden", Effect = "Deny", Action = "iam:*", Resource = "*" },
      { Sid = "Added", Effect = "Allow", Action = "ec2:DescribeTags", Resource = "*" },
    ]
  })]
  statement {
    sid       = "Overridden"
    actions   = ["iam:GetRole"]
    resources = [aws_iam_role.anchor.arn]
  }
  statement {
    sid       = "Own"
    actions   = ["sns:Publish"]
    resources = ["*"]
  }
}

resource "aws_iam_policy" "merged" {
  name   = "merged"
  policy = data.aws_iam_policy_document.merged.json
}

data "aws_iam_policy_document" "team" {
  for_each   = toset(["blue", "red"])
  depends_on = [aws_iam_role.anchor]
  statement {
    actions   = ["s3:GetObject"]
    resources = ["arn:aws:s3:::${each.key}/*"]
  }
}

resource "aws_iam_role_policy" "team" {
  for_each = toset(["blue", "red"])
  name     = each.key
  role     = aws_iam_role.anchor.name
  policy   = data.aws_iam_policy_document.team[each.key].json
}
