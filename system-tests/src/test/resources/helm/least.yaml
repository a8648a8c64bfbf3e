image: {repository: joulebook}
tokens: {secret: tokens}
