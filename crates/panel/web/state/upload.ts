// Posting a form. Unlike `fetch`, an XMLHttpRequest tells how far it has come.

export function upload(url: string, form: FormData, progress: (share: number) => void) {
  return new Promise<Response>((resolve, reject) => {
    const request = new XMLHttpRequest()
    request.open('POST', url)
    request.setRequestHeader('x-concierge', 'form')
    request.upload.addEventListener('progress', ({ loaded, total }) => progress(total ? loaded / total : 0))
    request.addEventListener('loadend', () => {
      if (request.status === 0) reject(new Error('ERR_CONNECTION'))
      else resolve(new Response(request.responseText, { status: request.status }))
    })
    request.send(form)
  })
}
