variable "tags" {
  default = { team = "platform" }
}

resource "aws_iam_role" "app" {
  name = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_instance_profile" "app" {
  name = "app"
  role = aws_iam_role.app.name
}

resource "aws_iam_user" "deploy" {
  name = "deploy"
}

data "aws_iam_policy_document" "deploy" {
  statement {
    sid       = "Launch"
    actions   = ["iam:GetRole", "iam:PassRole"]
    resources = [aws_iam_role.app.arn]
  }
  statement {
    sid       = "Artifacts"
    actions   = ["s3:GetObject", "s3:PutObject"]
    resources = ["arn:aws:s3:::harbour-artifacts/*"]
  }
  statement {
    sid       = "Keys"
    actions   = ["kms:*"]
    resources = ["arn:aws:kms:eu-west-1:123456789012:key/artifacts"]
  }
}

resource "aws_iam_user_policy" "deploy" {
  name   = "deploy"
  user   = aws_iam_user.deploy.name
  policy = data.aws_iam_policy_document.deploy.json
}

resource "aws_iam_group" "operators" {
  name = "operators"
}
